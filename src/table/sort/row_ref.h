// A packed row as the sorter sees it: opaque bytes, with a place in one total order.
#pragma once

#include "parquet/plain.h"

enum { BUCKET_BITS = 12, MOST_PARTITIONS = 1 << (32 - BUCKET_BITS) };

// Rows are ordered by group, then by their normalized clustered key. Where that can be longer than
// eight bytes ("long keys"), each row ends with all of it, and then its length as a uint32_t.
typedef struct {
    uint64_t key;    // The first eight bytes, as a number.
    uint32_t group;  // The partition's number, then the bucket.
    uint32_t size;
    union {
        const char *row;  // In a Buffer.
        size_t offset;    // On disk: from the start of its parcel.
    };
} RowRef;

typedef struct {
    RowRef *items;
    size_t count;
} RowRefs;

static inline uint32_t group_of(uint32_t partition, uint32_t bucket) {
    return partition << BUCKET_BITS | bucket;
}
static inline uint32_t group_partition(uint32_t group) { return group >> BUCKET_BITS; }
static inline uint32_t group_bucket(uint32_t group) { return group & ((1 << BUCKET_BITS) - 1); }

static inline UInt128 row_prefix(const RowRef *ref) { return (UInt128)ref->group << 64 | ref->key; }

static inline Str row_long_key(const RowRef *ref) {
    const char *end = ref->row + ref->size - LENGTH_BYTES;
    return (Str){end - load_32(end), load_32(end)};
}

static inline int row_compare(const RowRef *a, const RowRef *b, bool long_keys) {
    if (row_prefix(a) != row_prefix(b)) return row_prefix(a) < row_prefix(b) ? -1 : 1;
    return long_keys ? str_compare(row_long_key(a), row_long_key(b)) : 0;
}

// For qsort_r, whose argument points at the `long_keys` flag.
static inline int row_compare_r(const void *a, const void *b, void *long_keys) {
    return row_compare(a, b, *(const bool *)long_keys);
}
