// Avro C, loaded on first use.
#pragma once

#include <avro.h>

#include "base/library.h"

// clang-format off
#define AVRO_FUNCTIONS(X) \
    X(avro_schema_from_json_length) X(avro_schema_decref) X(avro_schema_type_name) \
    X(avro_schema_record_size) X(avro_schema_record_field_get_index) X(avro_schema_enum_get) \
    X(avro_schema_record_field_get_by_index) X(avro_schema_union_size) X(avro_schema_union_branch) \
    X(avro_schema_array_items) X(avro_schema_map_values) X(avro_schema_link_target) \
    X(avro_schema_enum_number_of_symbols) X(avro_schema_fixed_size) \
    X(avro_generic_class_from_schema) X(avro_generic_value_new) X(avro_value_decref) \
    X(avro_reader_memory) X(avro_reader_memory_set_source) X(avro_reader_free) X(avro_value_read) \
    X(avro_strerror)
// clang-format on

typedef struct {
    AVRO_FUNCTIONS(FUNCTION_POINTER)
} LibAvro;
extern LibAvro avro;
