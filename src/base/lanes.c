#include "base/lanes.h"

Lanes *lanes_open(Arena *arena, Runtime *runtime, Source *source) {
    return CLONE(arena,
                 (Lanes){source, runtime, PTHREAD_MUTEX_INITIALIZER, .arena = arena_open(arena)});
}

OpenLane lanes_add(Lanes *lanes, Ints wanted) {
    pthread_mutex_lock(&lanes->lock);
    wanted.items = arena_copy(lanes->arena, wanted.items, wanted.count * sizeof *wanted.items);
    OpenLane lane = {lanes->source->open_lane(lanes->source, wanted), lanes->splits.count};
    APPEND(lanes->arena, &lanes->splits, lanes->latest_split);
    pthread_mutex_unlock(&lanes->lock);
    return lane;
}

bool lanes_read(Lanes *lanes, OpenLane lane, Batch *batch, Order *order, Diag *diag) {
    int64_t split = 0;
    TRY(runtime_check(lanes->runtime, diag) &&
        lanes->source->read(lanes->source, lane.state, batch, &split, diag));
    pthread_mutex_lock(&lanes->lock);
    if (batch->rows) lanes->latest_split = MAX(lanes->latest_split, split);
    lanes->splits.items[lane.number] = batch->rows ? split : INT64_MAX;
    *order = (Order){split, split};
    EACH (other, lanes->splits) order->settled = MIN(order->settled, *other);
    pthread_mutex_unlock(&lanes->lock);
    return true;
}
