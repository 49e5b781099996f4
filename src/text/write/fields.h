// Text is written a tile at a time: each column's fields for up to 64 rows are spelled in one
// tight loop, and then joined into rows while they are still in the cache.
// Values of a fixed size go into fixed slots. Packed, each would have to wait for the length of the
// one before, which measured twice as slow.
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
    Builder bytes;  // Holds the fields that are not null, in order, and perhaps with gaps.
    Builder null_text;
    bool spaced;  // Each field has a spare byte on either side.
    size_t count;
    uint64_t nulls;
    size_t most_bytes;  // At least the sum of the fields' lengths.
    Str items[TILE_ROWS];
} Fields;

uint64_t tile_nulls(const Vector *vector, Tile tile);

// Empties `fields`, and gives the place for the `size` bytes that it then has.
char *fields_start(Fields *fields, size_t count, uint64_t nulls, size_t size);
// Makes each null `null_text`.
void fields_end(Fields *fields, Str null_text);

// The slow way to do both, for text whose size is not known: `add` appends a row that is not null.
typedef void FieldAdder(Builder *out, const Vector *vector, size_t row, const void *context);
void fields_build(Fields *fields, const Vector *vector, Tile tile, Str null_text, FieldAdder *add,
                  const void *context);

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
