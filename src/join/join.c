#include "join/internal.h"

enum { ROWS_FOR_EACH_PARTITION = 16384, FEWEST_PARTITIONS = 16, MOST_PARTITIONS = 1024 };
// A worker has a chunk open in each partition, so a small budget affords fewer.
enum { BUDGET_FOR_EACH_PARTITION = 64 << 10 };

Join *join_open(Arena *arena, Runtime *runtime, Store *store, const JoinShape *shape) {
    Join *join = CLONE(arena, (Join){.arena = arena_open(arena),
                                     .runtime = runtime,
                                     .store = store,
                                     .shape = *shape,
                                     .partition_count = FEWEST_PARTITIONS,
                                     .lock = PTHREAD_MUTEX_INITIALIZER});
    size_t affordable =
        runtime->budget.limit / (size_t)runtime->threads / BUDGET_FOR_EACH_PARTITION;
    size_t wanted =
        MIN(shape->estimated_rows / ROWS_FOR_EACH_PARTITION, MIN(affordable, MOST_PARTITIONS));
    while (2 * join->partition_count <= wanted) join->partition_count *= 2;
    for (int i = 0; i < 2; i++) {
        join->sides[i] = (Side){.join = join, .layout = row_layout(arena, shape->sides[i])};
        side_connect(&join->sides[i]);
    }
    join->key_mask = key_mask_for(join);
    if (shape->twins.note) join->twins = twin_layout(arena, join);
    source_connect(join);
    return join;
}

Sink *join_sink(Join *join, int side) { return &join->sides[side].sink; }
Source *join_source(Join *join) { return &join->source; }
