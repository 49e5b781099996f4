// Writes Thrift's compact protocol, in which Parquet keeps its footer and page headers.
#pragma once

#include "base/str.h"

typedef enum { THRIFT_I32 = 5, THRIFT_BINARY = 8, THRIFT_STRUCT = 12 } ThriftElement;

// As a field's number: the value is an element of a list, or the outermost struct.
enum { THRIFT_NO_FIELD = 0, THRIFT_MOST_DEPTH = 12 };

// Start one as `(Thrift){.out = &builder}`.
typedef struct {
    Builder *out;
    int depth;
    int last_field[THRIFT_MOST_DEPTH];
} Thrift;

void thrift_bool(Thrift *t, int field, bool value);
void thrift_i8(Thrift *t, int field, int8_t value);
void thrift_i32(Thrift *t, int field, int32_t value);
void thrift_i64(Thrift *t, int field, int64_t value);
void thrift_binary(Thrift *t, int field, Str value);
// A field as a reader found it.
void thrift_encoded(Thrift *t, int field, int kind, Str value);
// The elements follow.
void thrift_list(Thrift *t, int field, ThriftElement element, size_t count);
void thrift_begin(Thrift *t, int field);
void thrift_end(Thrift *t);
void thrift_empty_struct(Thrift *t, int field);
