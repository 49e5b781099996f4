// Small Parquet files of nested records, such as Delta checkpoints, built from JSON.
#pragma once

#include <jansson.h>

#include "base/str.h"

typedef enum {
    FIELD_STRUCT,
    FIELD_STRING_MAP,   // A JSON object whose members are strings or null.
    FIELD_STRING_LIST,  // A JSON array of strings or nulls.
    FIELD_STRING,
    FIELD_INT32,
    FIELD_INT64,
    FIELD_BOOLEAN,
} FieldKind;

// Every field is nullable. A list of fields ends with one that has no name.
typedef struct RecordField RecordField;
struct RecordField {
    const char *name;
    FieldKind kind;
    const RecordField *members;  // Of a struct; at least one.
};

// The bytes of a file with one row for each object in the array `rows`. A member that is missing
// or of another JSON type than its field is null, and one that has no field is left out.
Str parquet_from_records(Arena *arena, const RecordField *fields, const json_t *rows);
