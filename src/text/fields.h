// Text is written a tile at a time: each column's fields for up to 64 rows are spelled in one
// tight loop, and then joined into rows while they are still in the cache.
#pragma once

#include "base/vector.h"

enum {
    TILE_ROWS = 64,      // One word of a vector's `valid`.
    FIELD_PADDING = 64,  // What may be read or scribbled on past the last field.
};

typedef struct {
    size_t first, count;  // `first` is a multiple of TILE_ROWS.
} Tile;

static inline Tile tile_at(const Batch *batch, size_t first) {
    return (Tile){first, MIN(batch->rows - first, TILE_ROWS)};
}

// One column of a tile. Start one as `(Fields){.bytes.arena = arena}`.
typedef struct {
    Builder bytes;
    size_t count;
    uint64_t nulls;
    size_t starts[TILE_ROWS + 1];  // Field i ends where field i + 1 starts.
} Fields;

// Empties `fields` for a tile of `vector`, and gives the place for its `size` bytes.
char *fields_start(Fields *fields, const Vector *vector, Tile tile, size_t size);

static inline bool fields_is_null(const Fields *fields, size_t row) {
    return fields->nulls >> row & 1;
}

// For a field that was appended to `bytes`.
static inline void fields_end_row(Fields *fields, size_t row) {
    builder_reserve(&fields->bytes, FIELD_PADDING);
    fields->starts[row + 1] = fields->bytes.len;
}

// Both sides must be padded. Most fields then take one copy of a fixed size.
static inline char *copy_padded(char *out, const char *from, size_t size) {
    enum { STEP = 32 };
    memcpy(out, from, STEP);
    if (size > STEP) memcpy(out + STEP, from + STEP, size - STEP);
    return out + size;
}

// Appends the tile's rows. There is at least one column.
void fields_join(const Fields *columns, size_t column_count, Str delimiter, Str row_delimiter,
                 Builder *out);
