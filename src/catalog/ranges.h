// Which of a table's RANGE partitions a value, a row or a file lies in. They count from 0 here.
// Text and bytes are ordered by their column's collation, and null is lowest.
#pragma once

#include "base/vector.h"
#include "catalog/catalog.h"

enum { MOST_RANGES = 15000 };

// A table without ranges has one partition.
typedef struct {
    Ranges ranges;
    Values keys;  // Of the boundaries.
} RangeMap;

RangeMap range_map(Arena *arena, const Ranges *ranges);
static inline size_t range_count(const Ranges *ranges) { return ranges->boundaries.count + 1; }

// What `value_compare` must see of a value to order it as T-SQL does.
Value range_key(Arena *arena, Value value);
// How many boundaries lie below the key, or with `inclusive` up to it.
int boundaries_below(const RangeMap *map, const Value *key, bool inclusive);

void ranges_of_rows(const RangeMap *map, const Vector *column, size_t rows, Arena *arena,
                    uint32_t *out);

// Statistics are in byte order, and their times are rounded. So a file that tarn writes also has a
// tag, `DataFile.range`, with the boundaries that it was written between. Empty without ranges.
Str range_tag(Arena *arena, const Ranges *ranges, Columns columns, size_t partition);

// The partitions in which a file may have rows.
typedef struct {
    int first, last;
} RangeSpan;
RangeSpan range_span(const RangeMap *map, Columns columns, const DataFile *file);
