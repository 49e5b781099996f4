// The aggregates and window functions that `bind` itself builds or must recognise.
// Their templates may have $O where OVER goes, if not at the end, and $W for WITHIN GROUP's order.
#pragma once

#include "expr/expr.h"

#define AGGREGATE(title, template) \
    { .name = title, .sql = template, .aggregate = true }

extern const Function any_value, count_rows, count_values, least_value, greatest_value;
extern const Function number_rows, rank_rows;
// One bit for each argument, the last lowest: set where the row's grouping set leaves it out.
extern const Function grouping_bits;

// Over no rows a count is 0. Every other aggregate is null, and so has a nullable type.
static inline bool expr_is_aggregate(const Expr *e) {
    return e->kind == EXPR_CALL && e->function->aggregate;
}

const Expr *expr_count_rows(Arena *arena);
// An aggregate that gives one of the values of `e`.
const Expr *expr_pick_value(Arena *arena, const Function *function, const Expr *e);
// What an aggregate of this type is over no rows, where `e` is null for want of them.
const Expr *expr_or_empty(Arena *arena, const Expr *e, Type aggregate);
