#include "expr/aggregate.h"

const Function any_value = MERGING_AGGREGATE("ANY_VALUE", "any_value($1)", AGAIN);
const Function count_rows = MERGING_AGGREGATE("COUNT", "count(*)", COUNTS);
const Function count_values = MERGING_AGGREGATE("COUNT", "count($D $1)", COUNTS);
const Function least_value = MERGING_AGGREGATE("MIN", "min($1)", AGAIN);
const Function greatest_value = MERGING_AGGREGATE("MAX", "max($1)", AGAIN);
const Function number_rows = AGGREGATE("ROW_NUMBER", "row_number()");
const Function rank_rows = AGGREGATE("RANK", "rank()");
const Function grouping_bits = AGGREGATE("GROUPING", NULL);

const Expr *expr_count_rows(Arena *arena) {
    return expr_call(arena, &count_rows, TYPE(INT64), (Exprs){0}, NOWHERE);
}

const Expr *expr_pick_value(Arena *arena, const Function *function, const Expr *e) {
    return expr_call(arena, function, type_nullable(e->type, true), EXPRS(arena, e), e->pos);
}

const Expr *expr_or_empty(Arena *arena, const Expr *e) {
    if (e->type.nullable) return e;
    const Expr *joined = expr_retype(arena, e, type_nullable(e->type, true)),
               *zero = expr_constant(arena, value_integer(e->type, 0), e->pos);
    return expr_coalesce(arena, e->type, EXPRS(arena, joined, zero), e->pos);
}
