// Converts a column's fields in bulk, if they have the spellings that programs write. What these
// converters accept, convert/parse.h accepts too, with the same value; the rest is left to it.
#pragma once

#include "base/runtime.h"
#include "base/vector.h"
#include "text/find.h"

enum { TILE_ROWS = 64, FIELDS_AT_ONCE = 4 };

// Fields of one column, with no quotes around them. 32 bytes on both sides of each are readable.
// So are those of any fields that it takes to round `count` up to FIELDS_AT_ONCE.
typedef struct {
    const char *text;
    size_t count;
    uint32_t start[TILE_ROWS], size[TILE_ROWS];
} ScannedFields;

// Writes each field's value at `out`, and gives a bit for each that it did not convert. Only a
// string is converted when it is empty.
uint64_t quick_convert(const ScannedFields *fields, Type type, Cpu cpu, void *out);
// Tries two spellings of SQL's on the fields that were `left`: 0 and 1 for a bool, and a decimal
// with more places than its scale, which is rounded half away from zero. Gives what is still left.
uint64_t quick_convert_sql(const ScannedFields *fields, uint64_t left, Type type, void *out);
