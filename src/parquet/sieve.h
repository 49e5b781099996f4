// Takes a column chunk that tarn wrote back to the values that it was encoded from, and drops or
// replaces some on the way. Nothing is converted, and a dictionary's values stay references to it.
#pragma once

#include "parquet/chunk_reader.h"
#include "parquet/values.h"

// What becomes of a chunk's rows from `first` up to `end`. The lists ascend, and end with `end`.
typedef struct {
    uint32_t first, end;
    const uint32_t *dropped, *replaced;
    const ColumnValues *replacements;
} Edits;

// One thread's working space.
typedef struct {
    ChunkReader reader;
    PlainList plain, known;
    Buffer definitions, references;

    // Of the run.
    bool is_missing;
    bool changes_values;  // Some replacement differs from the value that it replaces.
    size_t rows_out;
    size_t replacement_level, replacement_value, replacement_literal;
} Sieve;

void sieve_open(Sieve *sieve, Arena *arena, Budget *budget);
// Works on the bytes that the caller has put in `reader.chunk`, or with a null `leaf` on a column
// of nulls. The result is good until the next call. False if the bytes are damaged.
MUST_USE bool sieve_run(Sieve *sieve, Type stored, const Leaf *leaf, Edits edits,
                        ColumnValues *out);
