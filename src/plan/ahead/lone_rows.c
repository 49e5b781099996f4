// Computes ahead of the job the one row that a filter compares many with, such as a watermark, and
// puts its values in the filter. Scans can then skip files and row groups by them.
#include "plan/ahead/ahead.h"

// Below this a table is read in less time than another query takes.
enum { LEAST_LARGE_ROWS = 50000 };

static bool is_large(const Lookahead *l, const Rel *rel) {
    return traits_of(l, rel)->rows >= LEAST_LARGE_ROWS;
}

// Up to two of the side's rows that can pass the filters. Null if nothing compares it with others.
static Rel *query_for(const Lookahead *l, const Rel *side, bool is_compared, Rels filters) {
    Arena *arena = l->maker->arena;
    Exprs own = {0};
    EACH (filter, filters) {
        Exprs tests = expr_conjuncts(arena, (*filter)->condition);
        EACH (test, tests) {
            if (!expr_is_over(*test, side->fields)) {
                is_compared |= expr_reads(*test, side->fields);
            } else if (!(*test)->can_fail && !(*test)->varies) {
                APPEND(arena, &own, *test);
            }
        }
    }
    if (!is_compared) return NULL;
    Rel *rows = copy_for_query(l, side);
    if (own.count) rows = rel_filter(l->maker, rows, expr_logic(arena, EXPR_AND, own));
    return rel_limit(l->maker, rows, 2);
}

// What fails stays, to fail if a row reaches it.
static const Expr *fold_constants(void *context, const Expr *e) {
    const Lookahead *l = context;
    Arena *arena = l->maker->arena;
    Evaluator *evaluator = l->environment->evaluator;
    Value value;
    if (e->kind == EXPR_CONSTANT) return e;
    if (!expr_is_foldable(e) || !type_is_storable(e->type) ||
        !evaluator->evaluate(evaluator, arena, EXPRS(arena, e), &value, &(Diag){0}))
        return NULL;
    return expr_retype(arena, expr_constant(arena, value, e->pos), e->type);
}

static const Expr *with_values(Lookahead *l, const Expr *e, Fields fields, Exprs values) {
    Arena *arena = l->maker->arena;
    return expr_rewrite(arena, expr_substitute(arena, e, fields, values), fold_constants, l);
}

// Turns the join into a projection of its other side.
static void put_in_values(Lookahead *l, Rel *join, int side, Values row, Rels filters) {
    Arena *arena = l->maker->arena;
    Fields fields = join->inputs.items[side]->fields;
    Exprs values = {0}, exprs = fields_exprs(arena, join->fields);
    for (size_t i = 0; i < fields.count; i++) {
        const Expr *value = expr_constant(arena, row.items[i], join->pos);
        APPEND(arena, &values, expr_retype(arena, value, fields.items[i].type));
    }
    EACH (e, exprs) *e = expr_substitute(arena, *e, fields, values);
    Rel *rows = join->inputs.items[!side];
    EACH (key, join->keys) {
        const Expr *value = with_values(l, key->sides[side], fields, values);
        rows =
            rel_filter(l->maker, rows,
                       expr_compare(arena, OP_EQUAL, key->nulls_match, key->sides[!side], value));
    }
    EACH (filter, filters)
        (*filter)->condition = with_values(l, (*filter)->condition, fields, values);
    become_projection(l, join, rows, exprs);
}

// A rowset that the job also uses elsewhere must give the same rows there.
static bool compute_side(Lookahead *l, Rel *join, int side) {
    const Rel *few = join->inputs.items[side], *many = join->inputs.items[!side];
    TRY(is_large(l, many) && is_repeatable(l, few) && !traits_of(l, few)->shares);
    TRY(has_one_row_at_most(few) || !(join->keys.count || is_large(l, few)));
    EACH (field, few->fields) TRY(type_is_storable(field->type));
    Rels filters = filters_above(l, join);
    Rel *query = query_for(l, few, join->keys.count, filters);
    Tuples rows;
    TRY(query && run_ahead(l, query, &rows) && rows.count == 1);
    put_in_values(l, join, side, rows.items[0], filters);
    join->computed_ahead = query;
    return true;
}

void compute_lone_row(Lookahead *l, Rel *join) {
    if (join->join != JOIN_INNER || join->condition) return;
    if (!compute_side(l, join, 1)) compute_side(l, join, 0);
}
