// Converts a column's fields in bulk, if they have the spellings that programs write. What these
// converters accept, convert/parse.h accepts too, with the same value; the rest is left to it.
#pragma once

#include "base/vector.h"

enum { TILE_ROWS = 64 };

// A bit for each of `count` rows, from 1 to TILE_ROWS.
static inline uint64_t tile_bits(size_t count) { return UINT64_MAX >> (TILE_ROWS - count); }

// Fields of one column, with no quotes around them. 32 bytes on both sides of each are readable.
typedef struct {
    const char *text;
    size_t count;
    uint32_t start[TILE_ROWS], size[TILE_ROWS];
} Fields;

// Writes a value for each field at `out`, and gives a bit for each that it did not convert. Only a
// string is converted when it is empty.
typedef uint64_t QuickConverter(const Fields *fields, Type type, void *out);
// Null if the type has none.
QuickConverter *quick_select(Type type);
