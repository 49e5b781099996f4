// How a row is packed while it waits to be written: a fixed part, its literals, and a long key.
//
// A column of up to eight bytes lies in the fixed part as Parquet stores it, followed by a byte
// that is 1 for a value if the column is nullable. A wide column (text, or a 16-byte decimal) has
// a uint16_t there: NULL_REFERENCE, a reference to a known value, or NEXT_LITERAL for the row's
// next literal, which is in Parquet's PLAIN encoding.
#pragma once

#include "parquet/schema.h"
#include "parquet/values.h"
#include "table/sort/row_ref.h"
#include "table/sort/sort_key.h"

enum { NULL_REFERENCE = UINT16_MAX };

// Rows are packed and unpacked this many at a time, to stay in the first-level cache.
enum { TILE_ROWS = 128 };

typedef struct {
    int column;  // In the table.
    Type declared, stored;
    size_t width;  // Of a plain value; 0 if it varies.
    bool is_wide;
    size_t offset;
    // Set once all rows are packed.
    PlainList known;
    bool mostly_known;
} StoredColumn;

typedef struct {
    LIST(StoredColumn) columns;  // All but the partition columns.
    ParquetSchema schema;
    size_t fixed_bytes;
    SortKeyFormat key;
} RowFormat;

RowFormat row_format_make(Arena *arena, Columns columns, const Layout *layout);

// One value of a packed row, in its declared type. Text is borrowed.
Value row_value(const RowFormat *format, const char *row, const StoredColumn *wanted);

static inline uint16_t row_reference(const char *row, size_t offset) {
    uint16_t reference;
    memcpy(&reference, row + offset, sizeof reference);
    return reference;
}

// Takes the literal at `*next`.
static inline Str take_literal(const char **next, size_t width) {
    Str literal = {*next, width ? width : LENGTH_BYTES + load_32(*next)};
    *next += literal.len;
    return literal;
}
