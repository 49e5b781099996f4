#include "bind/change/difference.h"

#include "expr/aggregate.h"

// Each distinct row, and how many more of it there are now; only where that is not 0.
static Rel *net_rows(Binder *b, Rel *gone, Rel *came, const Expr **gain) {
    static const Function sum = MERGING_AGGREGATE("SUM", "sum($1)::BIGINT", AGAIN);
    Rels sides = {0};
    rel_extend(b->maker, &gone, expr_count(b->arena, -1));
    rel_extend(b->maker, &came, expr_count(b->arena, 1));
    APPEND(b->arena, &sides, gone);
    APPEND(b->arena, &sides, came);
    Rel *both = rel_set(b->maker, REL_UNION, sides);
    Exprs exprs = fields_exprs(b->arena, both->fields);
    const Expr **last = &exprs.items[exprs.count - 1];
    *last = expr_call(b->arena, &sum, TYPE(INT64), EXPRS(b->arena, *last), NOWHERE);
    Rel *rows = rel_group(b->maker, both, exprs, exprs.count - 1);
    *gain = field_expr(b->arena, rows->fields.items[exprs.count - 1]);
    return rel_filter(b->maker, rows,
                      expr_compare(b->arena, OP_NOT_EQUAL, false, *gain, expr_count(b->arena, 0)));
}

static const Expr *is_update(Binder *b, Rel **rows, const Expr *gain, Exprs key) {
    static const Function gains = {.name = "gains", .sql = "string_agg($1::VARCHAR, ' ')"};
    static const Function is_pair = {.name = "=", .sql = "$1 IN ('-1 1', '1 -1')"};
    if (!key.count) return expr_bool(b->arena, false);
    Window window = {expr_call(b->arena, &gains, TYPE(STRING), EXPRS(b->arena, gain), NOWHERE),
                     .partition = key, .from = FRAME_START, .to = FRAME_END};
    return expr_call(b->arena, &is_pair, TYPE(BOOL),
                     EXPRS(b->arena, rel_window(b->maker, rows, window)), NOWHERE);
}

Difference bind_difference(Binder *b, Rel *gone, Rel *came, Ints key, KeyMatch match) {
    static const Function size = {.name = "ABS", .sql = "abs($1)"};
    const Expr *gain;
    Difference d = {.rows = net_rows(b, gone, came, &gain)};
    d.values = fields_exprs(b->arena, d.rows->fields);
    d.values.count--;
    Exprs keys = {0};
    EACH (place, key) {
        const Expr *value = d.values.items[*place];
        APPEND(b->arena, &keys,
               match == KEYS_COLLATED ? b->language->key(&b->typer, value, false) : value);
    }
    d.is_new = expr_compare(b->arena, OP_GREATER, false, gain, expr_count(b->arena, 0));
    d.is_update = is_update(b, &d.rows, gain, keys);
    rel_expand(b->maker, &d.rows,
               expr_call(b->arena, &size, TYPE(INT64), EXPRS(b->arena, gain), NOWHERE));
    return d;
}
