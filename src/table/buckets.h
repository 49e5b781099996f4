// Gives the rows of one insert their buckets, also where that must wait until all have arrived:
// under ROUND ROBIN, and while the layout is not settled.
#pragma once

#include "table/router.h"
#include "table/sort/row_format.h"
#include "table/sort/sorter.h"

typedef struct Buckets Buckets;

Buckets *buckets_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                      const Layout *layout, const RowFormat *format);
// What the sorter must do to the groups from `buckets_assign`, if anything. Its context is `b`.
Regroup *buckets_regroup(const Buckets *b);
// Adds the buckets to the rows' groups, as far as they are known yet.
void buckets_assign(const Buckets *b, Routed *routed, Arena *arena);
// Takes note of every row once it is packed.
void buckets_tally(Buckets *b, int worker, RowRefs rows);

// After the last row: settles what `latest`, the insert's layout as it now is, leaves open. The
// sorter has `share` of the insert's rows. The result lives in `results`.
MUST_USE bool buckets_settle(Buckets *b, const Layout *latest, Sorter *sorter, double share,
                             Tuples partitions, Arena *results, const Layout **out, Diag *diag);
// Takes all rows in order. Under ROUND ROBIN, gives each bucket an equal run of their partition.
void buckets_share_out(Buckets *b, RowRefs sorted);
