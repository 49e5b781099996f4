// Finds each row's partition, and applies the insert's StrayAction to rows that have none.
#pragma once

#include "table/sort/sort_key.h"
#include "table/writer.h"

typedef struct Router Router;

// The rows of a batch that are kept, with a moved row's partition columns overwritten.
typedef struct {
    Selection selection;
    uint32_t *groups;  // For each. Its partition is an index into `router_partitions`.
} Routed;

// The router has the use of `arena`.
MUST_USE bool router_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                          const Layout *layout, Router **out, Diag *diag);
// The result lives in `arena`. Thread-safe.
MUST_USE bool router_route(Router *router, const Batch *batch, Arena *arena, Routed *out,
                           Diag *diag);
// After the last batch. Without partition columns, there is one of no values for each range.
Tuples router_partitions(const Router *router);
