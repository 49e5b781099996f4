// Writes data files anew, a column chunk at a time, without some rows and with new values in
// others. Rows keep their order, so nothing is routed or sorted, and a chunk that does not change
// is copied as it is.
#pragma once

#include "table/change/patches.h"
#include "table/change/row_id.h"

typedef struct Rewriter Rewriter;

// `dropped` has a set of rows, or null, for each of the table's files, and `patches` may be null.
// Only tarn's own files are rewritten, and only those that keep some rows. Their descriptions go to
// `results`, and all else to `arena`. `differing` is the ChangeTarget's.
Rewriter *rewriter_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target,
                        roaring_bitmap_t *const *dropped, Patches *patches, const bool *differing);
// For a file that has no patch.
MUST_USE bool rewriter_add(Rewriter *r, const DataFile *file, Diag *diag);
// Rewrites the files that have patches too, and makes all durable.
MUST_USE bool rewriter_finish(Rewriter *r, DataFiles *files, Diag *diag);
