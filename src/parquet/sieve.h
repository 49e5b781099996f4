// Takes a column chunk that tarn wrote back to the values that it was encoded from, less those of
// some rows. Nothing is converted, and a dictionary's values stay references to it.
#pragma once

#include "parquet/chunk_reader.h"
#include "parquet/values.h"

// One thread's working space.
typedef struct {
    ChunkReader reader;
    PlainList plain, known;
    Buffer definitions, references;
} Sieve;

void sieve_open(Sieve *sieve, Arena *arena, Budget *budget);
// Works on the bytes that the caller has put in `reader.chunk`. `dropped` ascends, and ends with
// `rows`. The result is good until the next call. False if the bytes are damaged.
MUST_USE bool sieve_run(Sieve *sieve, Type stored, Leaf leaf, size_t rows, const uint32_t *dropped,
                        ColumnValues *out);
