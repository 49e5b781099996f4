// Holds new values for some columns of a table's rows, and gives them back in the order of the
// rows' ids, spilling what the budget cannot hold.
#pragma once

#include "table/sort/row_format.h"
#include "table/sort/sorter.h"
#include "table/writer.h"

typedef struct Patches Patches;

Patches *patches_open(Arena *arena, Runtime *runtime, const TableTarget *target, Ints columns);
// The selection's vectors are the table's columns, and `ids` has one for each of their rows.
MUST_USE bool patches_add(Patches *p, int worker, Selection selection, const int64_t *ids,
                          Diag *diag);

// These two are for after the last row.
const RowFormat *patches_format(const Patches *p);
// Takes the next patches. A reference's `key` is its row's id.
typedef bool TakePatches(void *context, RowRefs patches, bool are_last, Diag *diag);
MUST_USE bool patches_drain(Patches *p, TakePatches *take, void *context, Diag *diag);
