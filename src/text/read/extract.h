// Turns a chunk's rows into vectors: nulls, conversion, and what becomes of bad rows.
#pragma once

#include "text/read/ledger.h"
#include "text/read/notes.h"
#include "text/read/tile.h"

typedef struct {
    Column column;
    ColumnOrigin origin;
    int place;  // In the batch; negative if the column is not wanted.
    ColumnNotes *notes;
} ColumnTarget;

// One lane's converter.
typedef struct {
    Runtime *runtime;
    const RowGrammar *grammar;
    const TextInput *input;  // Its width is not 0.
    ColumnTarget *targets;   // One for each column.
    Arena *values;           // What the last batch's cells point to, besides the chunk.
    uint64_t rows_rejected;
    Tally tally;
    Notes notes;
} Extractor;

Extractor extractor_new(Arena *arena, const Chunker *chunker, const TextInput *input, Ints wanted);
// Takes up to a batch of rows from the chunk. A batch with no columns only checks and counts them.
// A failure names the first bad row.
MUST_USE bool extract_batch(Extractor *extractor, Chunk *chunk, Batch *batch, Diag *diag);

static inline bool target_is_wanted(const ColumnTarget *target, const Batch *batch) {
    return target->place >= 0 && batch->column_count;
}
// The part of a wanted column's vector that follows the batch's rows so far.
Vector target_tile(const ColumnTarget *target, const Batch *batch);
// reject.c: fills the columns that come from fields, by the dialect's rules. Bad rows go to the
// tally, and so the batch may stay empty.
void extract_rejecting(Extractor *extractor, Chunk *chunk, Batch *batch);
