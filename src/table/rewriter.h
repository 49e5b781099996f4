// Writes data files anew without some of their rows, a column chunk at a time. The rest keep their
// order, so nothing is routed or sorted, and a row group that loses no row is copied as it is.
#pragma once

#include "table/row_id.h"
#include "table/writer.h"

typedef struct Rewriter Rewriter;

// The files' descriptions go to `results`, and all else to `arena`.
Rewriter *rewriter_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target);
// Takes the file only if tarn wrote it, with the columns that the table now has. Some of its rows
// stay. `dropped` is borrowed to the end.
MUST_USE bool rewriter_offer(Rewriter *r, const DataFile *file, const roaring_bitmap_t *dropped,
                             bool *taken, Diag *diag);
// Makes all files durable.
MUST_USE bool rewriter_finish(Rewriter *r, DataFiles *files, Diag *diag);
