// Rows that one job leaves for a later one, where every vertex can reach them. A spool is written
// and read as a table, but lies in the transaction's own folder and is in no catalog.
#pragma once

#include "table/draft.h"

// Its files go when `arena` closes.
MUST_USE bool spool_open(Arena *arena, Transaction *t, Store *store, Columns columns,
                         TableTarget *out, Diag *diag);
// Once it has been written.
const Table *spool_table(Arena *arena, const TableTarget *spool);

// For the batches of a table's writer, or with `of_changes` its changer.
Columns spool_columns(Arena *arena, const Table *table, bool of_changes);
