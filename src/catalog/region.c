// Sets of a table's partitions.
#include "catalog/internal.h"
#include "delta/values.h"

void region_add(Arena *arena, Region *region, const Values *partition) {
    region->whole |= !partition || !partition->count;
    if (region->whole) return;
    if (!region->partitions) region->partitions = json_owned(arena, json_object());
    json_put(region->partitions, delta_partition_key(arena, *partition), json_true());
}

Region region_of(Arena *arena, Tuples partitions) {
    Region region = {0};
    EACH (partition, partitions) region_add(arena, &region, partition);
    return region;
}

bool region_is_empty(const Region *region) { return !region->whole && !region->partitions; }

bool region_holds(Arena *arena, const Region *region, Values partition) {
    return region->whole || (region->partitions &&
                             json_find(region->partitions, delta_partition_key(arena, partition)));
}
