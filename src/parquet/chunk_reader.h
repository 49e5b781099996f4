// Decodes a flat column chunk as tarn writes it: Snappy, version 1 pages, plain or with a
// dictionary. Each call is false only if the bytes are damaged.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "parquet/footer_reader.h"

typedef struct {
    Type type;  // Of the vectors.
    Leaf leaf;
    Buffer chunk, page, dictionary_page, dictionary, definitions, codes;
    Str rest;  // Of the chunk.

    // Of the current page.
    size_t row, rows, value;
    bool is_coded, has_nulls;
    Str plain;  // The values not yet taken.
} ChunkReader;

void chunk_reader_open(ChunkReader *r, Arena *arena, Budget *budget, Type type);
// Starts on the bytes that the caller has put in `chunk`.
void chunk_reader_start(ChunkReader *r, Leaf leaf);
// Gives the rows left in the page, after moving to the next if there are none. That ends the life
// of the text that was taken before.
MUST_USE bool chunk_reader_ready(ChunkReader *r, size_t *rows);
// How many of the next rows, which are ready, are not null.
static inline size_t chunk_reader_values(const ChunkReader *r, size_t rows) {
    if (!r->has_nulls) return rows;
    const uint16_t *definitions = (const uint16_t *)r->definitions.ptr + r->row;
    uint32_t values = 0;
    for (size_t i = 0; i < rows; i++) values += definitions[i];
    return values;
}
// Takes at most the rows that are ready.
MUST_USE bool chunk_reader_take(ChunkReader *r, size_t rows, Vector *out);
// Passes them without decoding.
MUST_USE bool chunk_reader_skip(ChunkReader *r, size_t rows);

// The size, with its header, of the data page whose first bytes are given.
MUST_USE bool chunk_page_measure(Str start, size_t *bytes, size_t *rows);
