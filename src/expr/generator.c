#include "expr/generator.h"

const Expr *generator_count(Arena *arena, const Generator *g) {
    static const Function rows = {"rows", .sql = "$1 // $2"};
    const Expr *count = packed_count(arena, g->list);
    if (g->width <= 1) return count;
    return expr_call(arena, &rows, count->type,
                     EXPRS(arena, count, expr_count(arena, (int64_t)g->width)), NOWHERE);
}

const Expr *generator_cell(Arena *arena, const Generator *g, size_t column, Type type) {
    static const Function cell = {"cell", .sql = "$1 * $2 + $3"};
    Exprs args = EXPRS(arena, g->place, expr_count(arena, (int64_t)g->width),
                       expr_count(arena, (int64_t)column));
    const Expr *place =
        g->width > 1 ? expr_call(arena, &cell, TYPE(INT64), args, NOWHERE) : g->place;
    return expr_retype(arena, packed_element(arena, g->list, place), type);
}
