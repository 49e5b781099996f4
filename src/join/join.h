// join: the full outer join on equal keys, which is the heart of a merge and the slowest of
// DuckDB's joins. Each side's rows go into a sink, which deals them to partitions by hash; the
// source then joins one cache-sized partition at a time. What the budget can't hold is spilled.
#pragma once

#include "base/stream.h"
#include "store/store.h"

// Pairs of rows that the join may leave out, since these columns have the same bytes in both.
typedef struct {
    Ints columns[2];
    int tag;  // A 64-bit column of the right side, which `note` gets for each pair that is left
              // out.
    void (*note)(void *context, const int64_t *tags, size_t count);  // Null to keep all pairs.
    void *context;
} Twins;

// A side's batches start with its keys, whose kinds are the same on both sides and are not reals.
typedef struct {
    Columns sides[2];
    size_t key_count;
    const bool *nulls_match;  // For each key.
    Twins twins;
    uint64_t estimated_rows;  // Of both sides.
} JoinShape;

typedef struct Join Join;

Join *join_open(Arena *arena, Runtime *runtime, Store *store, const JoinShape *shape);
Sink *join_sink(Join *join, int side);
// Read it after both sinks have finished. It has the left side's columns and then the right's.
Source *join_source(Join *join);
