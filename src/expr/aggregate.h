// The aggregates and window functions that `bind` itself builds or must recognise.
// Their templates may have $O where OVER goes, if not at the end, and $W for WITHIN GROUP's order.
#pragma once

#include "expr/expr.h"

#define AGGREGATE(title, template) \
    { .name = title, .sql = template, .aggregate = true }
#define MERGING_AGGREGATE(title, template, merging) \
    { .name = title, .sql = template, .aggregate = true, .merges = MERGES_##merging }

extern const Function any_value, count_rows, count_values, least_value, greatest_value;
extern const Function number_rows, rank_rows;
// One bit for each argument, the last lowest: set where the row's grouping set leaves it out.
extern const Function grouping_bits;

static inline bool expr_is_aggregate(const Expr *e) {
    return e->kind == EXPR_CALL && e->function->aggregate;
}

// Over no rows a count is 0. Every other aggregate is null, and so has a nullable type.
const Expr *expr_count_rows(Arena *arena);
// An aggregate that gives one of the values of `e`.
const Expr *expr_pick_value(Arena *arena, const Function *function, const Expr *e);
// `e` has an aggregate's value and type, but an outer join has made it null where that had no rows.
const Expr *expr_or_empty(Arena *arena, const Expr *e);
