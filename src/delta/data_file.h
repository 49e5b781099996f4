// One Parquet file of a table, as its `add` action describes it.
#pragma once

#include "base/type.h"

typedef struct {
    bool has_min, has_max;  // A bound holds for every value that is not null, NaN included.
    Value min, max;
    int64_t nulls;  // -1 if unknown.
} ColumnStats;

// The rows of one bucket lie together in a file, in clustered order.
typedef struct {
    int bucket;
    int64_t first_row, rows;
} BucketRun;
typedef LIST(BucketRun) BucketRuns;

typedef struct {
    Str path;  // Relative to the table's folder, not URL-encoded.
    int64_t size;
    int64_t rows;          // -1 if unknown. Deleted ones count.
    int64_t deleted_rows;  // By its deletion vector.
    Values partition;      // One for each partition column.
    // One for each column of the table, partition columns too; null if there are none.
    const ColumnStats *stats;
    // `buckets` counts only under the layout with this id; 0 if the file has no tag.
    uint64_t layout_id;
    BucketRuns buckets;  // Ascending, without empty ones.
    Str range;           // The RANGE partition that it was written in; empty if unknown.
    struct json_t *add;  // The body of its action; null for a file that was just written.
    // It is not named within the table's folder: `path` only labels it, and `delta_file_path` finds
    // it.
    bool elsewhere;
} DataFile;
typedef LIST(DataFile) DataFiles;
