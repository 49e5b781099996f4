// How a table's rows are arranged: by partition, then bucket, then clustered key.
#pragma once

#include "base/type.h"

// The numbers are stored in layout ids.
typedef enum {
    DISTRIBUTION_NONE,  // Another engine's table, or one with no index yet.
    DISTRIBUTION_HASH,
    DISTRIBUTION_DIRECT_HASH,
    DISTRIBUTION_RANGE,
    DISTRIBUTION_ROUND_ROBIN,
} Distribution;

// Nulls sort last in both directions.
typedef struct {
    int column;
    bool descending;
} KeyColumn;
typedef LIST(KeyColumn) Key;

typedef LIST(Values) Tuples;

typedef struct {
    Str index_name;
    Key clustered;

    Distribution distribution;
    Key distribution_key;
    int declared_buckets;  // From INTO, or 0.
    // The first insert settles these two, until TRUNCATE; `buckets` is 0 before that, unless it is
    // declared and the distribution is not by range.
    int buckets;
    Tuples boundaries;  // By range: bucket i holds the keys above boundary i - 1, up to boundary i.

    Ints partition_columns;
    bool declares_partitions;  // False for another engine's table, where any value is welcome.
    Tuples partitions;         // Empty ones too.
} Layout;
