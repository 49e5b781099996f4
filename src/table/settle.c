#include "table/settle.h"

#include <stdlib.h>

#include "catalog/bucket.h"

enum { SAMPLES_FOR_EACH_BUCKET = 256, LEAST_SAMPLES = 8 << 10, MOST_SAMPLES = 64 << 10 };

int settle_bucket_count(uint64_t largest_partition_bytes) {
    static const int counts[] = {2, 10, 20, 60, 120, 240};
    const uint64_t most_bucket_bytes = (uint64_t)2 << 30;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (largest_partition_bytes / counts[i] < most_bucket_bytes) return counts[i];
    }
    return PROVISIONAL_BUCKETS;
}

size_t settle_sample_size(int buckets) {
    return MIN(MAX(buckets * SAMPLES_FOR_EACH_BUCKET, LEAST_SAMPLES), MOST_SAMPLES);
}

static int compare_keys(const void *a, const void *b, void *key) {
    return key_compare(*(const Key *)key, ((const Values *)a)->items, ((const Values *)b)->items);
}

// Where each run of equal keys ends.
static Ints run_ends(Arena *arena, Tuples sorted) {
    Ints ends = {0};
    for (size_t i = 1; i <= sorted.count; i++) {
        if (i == sorted.count || !values_equal(sorted.items[i - 1], sorted.items[i]))
            APPEND(arena, &ends, (int)i);
    }
    return ends;
}

Tuples settle_boundaries(Arena *arena, Key key, Tuples sample, int buckets) {
    qsort_r(sample.items, sample.count, sizeof *sample.items, compare_keys, &key);
    Arena *scratch = arena_open(arena);
    Ints ends = run_ends(scratch, sample);
    Tuples boundaries = {0};
    size_t start = 0, buckets_left = buckets;
    for (size_t run = 0; run < ends.count && buckets_left > 1; run++) {
        size_t end = ends.items[run];
        if (ends.count - run > buckets_left) {
            // The bucket takes the next run too if that brings it nearer to its share.
            size_t middle_of_next = (end + ends.items[run + 1]) / 2;
            if ((middle_of_next - start) * buckets_left < sample.count - start) continue;
        }
        Values boundary = {0};
        EACH (value, sample.items[end - 1]) APPEND(arena, &boundary, value_copy(arena, *value));
        APPEND(arena, &boundaries, boundary);
        start = end;
        buckets_left--;
    }
    arena_close(scratch);
    return boundaries;
}
