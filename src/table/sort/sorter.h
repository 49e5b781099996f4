// Takes packed rows from all workers and gives them back in order, spilling what the budget
// cannot hold.
#pragma once

#include "table/sort/pile.h"

typedef struct Sorter Sorter;

// Changes the rows' groups. It may see a row twice, and runs on any thread.
typedef void Regroup(void *context, RowRefs rows);
// Takes the next rows in order, whose `group` it may change. With long keys, `key` has any value.
typedef bool SortedRows(void *context, RowRefs rows, Diag *diag);

// If `regroup` is given, the groups that rows arrive with are provisional, and `sorter_drain` calls
// it before it looks at them.
Sorter *sorter_open(Arena *arena, Runtime *runtime, Store *store, bool long_keys, Regroup *regroup,
                    void *context);
// Makes room for `count` references, followed by `row_bytes` for their rows. The worker fills it
// before its next call.
MUST_USE bool sorter_add(Sorter *sorter, int worker, size_t count, size_t row_bytes, RowRefs *out,
                         Diag *diag);

// The rest are called in this order, after the last row. There is at least one.
MUST_USE bool sorter_seal(Sorter *sorter, Diag *diag);
// Only with provisional groups. Gives fewer rows than `count` if they would not fit in memory.
MUST_USE bool sorter_sample(Sorter *sorter, size_t count, Arena *arena, RowRefs *out, Diag *diag);
MUST_USE bool sorter_drain(Sorter *sorter, SortedRows *take, void *context, Diag *diag);
