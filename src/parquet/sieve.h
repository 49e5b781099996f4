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
// `chunk` has a Buffer's slack. A null `leaf` stands for a column of nulls. The result is good
// until the next call. False if the bytes are damaged.
MUST_USE bool sieve_run(Sieve *sieve, Type stored, const Leaf *leaf, Str chunk, Edits edits,
                        ColumnValues *out);
// Only finds out whether a replacement changes a value. The edits keep every row.
MUST_USE bool sieve_try(Sieve *sieve, Type stored, const Leaf *leaf, Str chunk, Edits edits,
                        bool *changes);
