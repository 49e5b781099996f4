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
    DISTRIBUTION_REPLICATE,
} Distribution;

// Nulls sort last in both directions.
typedef struct {
    int column;
    bool descending;
} KeyColumn;
typedef LIST(KeyColumn) Key;

typedef LIST(Values) Tuples;

// T-SQL's partitions: n ascending boundaries make n + 1 of them. No file of tarn's spans two.
typedef struct {
    bool partitioned;
    int column;
    bool right;  // A boundary belongs to the partition above it.
    Values boundaries;
} Ranges;

// A key that is not enforced, a secondary index or statistics. None changes how rows are stored.
typedef struct {
    enum { NOTE_PRIMARY_KEY, NOTE_UNIQUE, NOTE_INDEX, NOTE_STATISTICS } kind;
    Str name;
    Key columns;
    int64_t updated_us;
} IndexNote;

// Change tracking.
typedef struct {
    bool feeds;     // Delta's change data feed is on, which another engine may have done.
    Strs key;       // None unless tarn tracks the table.
    int64_t since;  // The lake's version when it began to.
} Tracking;

// As T-SQL declared it.
typedef enum { STORED_BY_USQL, STORED_COLUMNSTORE, STORED_HEAP, STORED_ROWSTORE } Storage;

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

    Storage storage;
    Ranges ranges;
    LIST(IndexNote) notes;
    Str load_id;      // Of the LOAD INTO that keeps the table; empty if none does.
    bool only_loads;  // No other statement may change its rows.
    Tracking tracking;
    bool deletion_vectors;  // Changes mask rows, and do not rewrite their files.
} Layout;

static inline bool layout_is_hashed(const Layout *layout) {
    return layout->distribution == DISTRIBUTION_HASH ||
           layout->distribution == DISTRIBUTION_DIRECT_HASH;
}
