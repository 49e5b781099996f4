// Reasons about a condition without the rows.
#pragma once

#include "bind/rel.h"

// What is known about some rows: a partition's, a bucket's or a file's.
typedef struct {
    Arena *arena;
    Fields fields;
    const ColumnStats *stats;  // One for each field, or null. Other columns are unknown.
    // Of a RANGE partition: the bounds are `range_key`s, and one of them may itself be excluded.
    bool collated, excludes_min, excludes_max;
    int64_t rows;          // -1 if unknown.
    Exprs settled;         // Conditions that are the same for every row...
    const Value *answers;  // ...and their values, or null if those are not known.
} Bounds;

// False only if `condition` is true for none of the rows.
bool may_hold(const Bounds *bounds, const Expr *condition);

// The column of `fields` whose bucket is the same wherever `e` is, or null. It may stand within
// widening casts and a collation's key.
const Expr *expr_hashed_column(const Expr *e, Fields fields);

// Lists values of `field` whose buckets hold all rows for which `condition` can be true. False if
// they are not known. Only `hashed` buckets keep together the strings that a collation takes as
// equal.
bool possible_values(Arena *arena, const Expr *condition, Field field, bool hashed, Values *out);
