// Turns a chunk's rows into vectors: quotes, escapes, nulls, conversion, and what `silent`
// forgives.
#pragma once

#include "text/chunk.h"
#include "text/quick.h"

typedef struct {
    Column column;

    int place;         // In the batch; negative if the column is only checked.
    uint64_t rounded;  // Values that lost digits.
} Target;

// One lane's converter.
typedef struct {
    const Grammar *grammar;
    Target *targets;  // One for each field.
    Arena *values;    // The last batch's GUIDs and bytes.
    uint64_t rows_rejected;
} Extractor;

Extractor extractor_new(Arena *arena, const Grammar *grammar, Columns columns, Ints wanted);
// Takes rows from the chunk until the batch is full. No rows means that the chunk has no more.
// A batch with no columns only checks and counts them. A failure names the first bad row.
MUST_USE bool extract_batch(Extractor *extractor, Chunk *chunk, Batch *batch, Diag *diag);
