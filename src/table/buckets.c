#include "table/buckets.h"

#include "catalog/bucket.h"
#include "table/draft.h"
#include "table/settle.h"

typedef struct {
    uint64_t rows, bytes;
} Tally;

struct Buckets {
    Arena *arena;
    Runtime *runtime;
    const RowFormat *format;
    Layout layout;  // With provisional buckets until it is settled.
    bool settles;
    Buffer *tallies;  // For each worker, a Tally for each partition so far.
    Tuples partitions;
    // Under ROUND ROBIN.
    uint64_t phase, shared_rows;
    uint32_t sharing_partition;
};

static bool is_settled(const Layout *layout) {
    return layout->buckets || layout->distribution == DISTRIBUTION_NONE;
}

Buckets *buckets_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                      const Layout *layout, const RowFormat *format) {
    Buckets *b = CLONE(arena, (Buckets){.arena = arena,
                                        .runtime = runtime,
                                        .format = format,
                                        .layout = *layout,
                                        .settles = !is_settled(layout),
                                        .tallies = NEW_ARRAY(arena, Buffer, runtime->threads)});
    if (b->settles && layout_is_hashed(layout))
        b->layout.buckets =
            layout->declared_buckets ? layout->declared_buckets : PROVISIONAL_BUCKETS;
    for (int i = 0; i < runtime->threads; i++) buffer_open(&b->tallies[i], arena, &runtime->budget);
    // Small inserts carry on from where the last one stopped.
    b->phase = (uint64_t)target_rows_before(target);
    return b;
}

void buckets_tally(Buckets *b, int worker, RowRefs rows) {
    if (!b->settles && b->layout.distribution != DISTRIBUTION_ROUND_ROBIN) return;
    Buffer *tallies = &b->tallies[worker];
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        size_t partition = group_partition(rows.items[first].group), bytes = 0;
        while (end < rows.count && group_partition(rows.items[end].group) == partition)
            bytes += rows.items[end++].size;
        size_t needed = (partition + 1) * sizeof(Tally), had = tallies->len;
        if (needed > had) memset(buffer_extend(tallies, needed - had), 0, needed - had);
        Tally *tally = (Tally *)tallies->ptr + partition;
        tally->rows += end - first;
        tally->bytes += bytes;
    }
}

static Tally partition_tally(const Buckets *b, size_t partition) {
    Tally sum = {0};
    for (const Buffer *tallies = b->tallies; tallies < b->tallies + b->runtime->threads;
         tallies++) {
        if (partition * sizeof(Tally) >= tallies->len) continue;
        const Tally *tally = (const Tally *)tallies->ptr + partition;
        sum = (Tally){sum.rows + tally->rows, sum.bytes + tally->bytes};
    }
    return sum;
}

void buckets_assign(const Buckets *b, Routed *routed, Arena *arena) {
    const Layout *layout = &b->layout;
    Selection kept = routed->selection;
    if (!layout->buckets || !layout->distribution_key.count) return;
    uint16_t *buckets = NEW_ARRAY(arena, uint16_t, kept.count);
    buckets_of_rows(layout, kept.columns, kept.rows, kept.count, buckets);
    for (size_t i = 0; i < kept.count; i++) routed->groups[i] |= buckets[i];
}

static Value column_of_row(const Buckets *b, const RowRef *ref, int column) {
    Ints partition_columns = b->layout.partition_columns;
    size_t leaf = column;
    for (size_t i = 0; i < partition_columns.count; i++) {
        if (partition_columns.items[i] == column)
            return b->partitions.items[group_partition(ref->group)].items[i];
        leaf -= partition_columns.items[i] < column;
    }
    return row_value(b->format, ref->row, &b->format->columns.items[leaf]);
}

static Values new_key(const Buckets *b, Arena *arena) {
    size_t count = b->layout.distribution_key.count;
    return (Values){NEW_ARRAY(arena, Value, count), count, count};
}

static Values read_key(const Buckets *b, const RowRef *ref, Values key) {
    for (size_t i = 0; i < key.count; i++)
        key.items[i] = column_of_row(b, ref, b->layout.distribution_key.items[i].column);
    return key;
}

static void regroup_by_range(void *buckets, RowRefs rows) {
    const Buckets *b = buckets;
    Arena *arena = arena_open(NULL);
    Values key = new_key(b, arena);
    EACH (ref, rows)
        ref->group =
            group_of(group_partition(ref->group), bucket_of_key(&b->layout, read_key(b, ref, key)));
    arena_close(arena);
}

static void regroup_by_remainder(void *buckets, RowRefs rows) {
    uint32_t count = ((const Buckets *)buckets)->layout.buckets;
    EACH (ref, rows)
        ref->group = group_of(group_partition(ref->group), group_bucket(ref->group) % count);
}

Regroup *buckets_regroup(const Buckets *b) {
    if (!b->settles || b->layout.distribution == DISTRIBUTION_ROUND_ROBIN) return NULL;
    return layout_is_hashed(&b->layout) ? regroup_by_remainder : regroup_by_range;
}

static int choose_count(const Buckets *b, double share) {
    if (b->layout.declared_buckets) return b->layout.declared_buckets;
    uint64_t largest = 0;
    for (size_t i = 0; i < b->partitions.count; i++)
        largest = MAX(largest, partition_tally(b, i).bytes);
    return settle_bucket_count((uint64_t)((double)largest / share));
}

static bool choose_boundaries(Buckets *b, Sorter *sorter, Arena *results, Diag *diag) {
    Layout *layout = &b->layout;
    Arena *arena = arena_open(b->arena);
    RowRefs sample;
    bool ok = sorter_sample(sorter, settle_sample_size(layout->buckets), arena, &sample, diag);
    if (ok) {
        Tuples keys = {0};
        EACH (ref, sample) APPEND(arena, &keys, read_key(b, ref, new_key(b, arena)));
        layout->boundaries =
            settle_boundaries(results, layout->distribution_key, keys, layout->buckets);
    }
    arena_close(arena);
    return ok;
}

bool buckets_settle(Buckets *b, const Layout *latest, Sorter *sorter, double share,
                    Tuples partitions, Arena *results, const Layout **out, Diag *diag) {
    b->partitions = partitions;
    if (b->settles) b->layout = *latest;
    if (!is_settled(&b->layout)) {
        b->layout.buckets = choose_count(b, share);
        if (b->layout.distribution == DISTRIBUTION_RANGE)
            TRY(choose_boundaries(b, sorter, results, diag));
    }
    *out = CLONE(results, b->layout);
    return true;
}

// Row i of a partition's n goes to bucket (i * buckets + phase) / n.
void buckets_share_out(Buckets *b, RowRefs sorted) {
    if (b->layout.distribution != DISTRIBUTION_ROUND_ROBIN) return;
    uint64_t count = b->layout.buckets, phase = b->phase % count;
    for (size_t i = 0; i < sorted.count;) {
        uint32_t partition = group_partition(sorted.items[i].group);
        if (partition != b->sharing_partition) b->shared_rows = 0;
        b->sharing_partition = partition;
        uint64_t rows = partition_tally(b, partition).rows;
        assert(rows > b->shared_rows);
        uint64_t bucket = (b->shared_rows * count + phase) / rows;
        uint64_t end = MIN(((bucket + 1) * rows - phase + count - 1) / count, rows);
        size_t run = MIN(end - b->shared_rows, sorted.count - i);
        for (size_t stop = i + run; i < stop; i++)
            sorted.items[i].group = group_of(partition, (uint32_t)bucket);
        b->shared_rows += run;
    }
}
