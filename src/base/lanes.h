// Reads a source on several lanes, and tells where each batch stands in the input's order.
#pragma once

#include <pthread.h>

#include "base/stream.h"

typedef struct {
    Source *source;
    Runtime *runtime;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    // For each lane, the split that it is in or a lower one; INT64_MAX once it has ended.
    LIST(int64_t) splits;
    int64_t latest_split;
} Lanes;

typedef struct {
    void *state;
    size_t number;
} OpenLane;

Lanes *lanes_open(Arena *arena, Runtime *runtime, Source *source);
// Thread-safe.
OpenLane lanes_add(Lanes *lanes, Ints wanted);
// As the source's `read`. Every batch that the lane gave before has reached its sinks.
MUST_USE bool lanes_read(Lanes *lanes, OpenLane lane, Batch *batch, Order *order, Diag *diag);
