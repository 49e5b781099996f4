// Moves a test of WHERE below the APPLY, view or derived table that could fail on the rows that it
// drops. DuckDB moves no kernel past another that can fail, and no test below a window whose
// partitions are by a computed key, such as a collation's.
#include "bind/query/internal.h"

static bool stops_tests(const Rel *rel) { return rel->can_fail || rel->has_computed_partition; }

// Whether `e` has one value for rows whose keys are equal. Reals that are equal may differ in sign.
static bool follows_from(const Expr *e, Exprs keys) {
    if (!e->has_column || (!type_is_real(e->type) && exprs_find(keys, e) >= 0)) return true;
    EACH (arg, e->args) TRY(follows_from(*arg, keys));
    return e->kind != EXPR_COLUMN;
}

// Whether dropping rows of that input drops just the node's rows that come from them.
static bool passes_rows(Arena *arena, const Rel *rel, size_t input, const Expr *test) {
    switch (rel->kind) {
    case REL_FILTER:
    case REL_EXPAND: return true;
    case REL_JOIN: return rel->join == JOIN_INNER || (rel->join != JOIN_FULL && !input);
    case REL_PROJECT:
        return expr_equal(test, expr_substitute(arena, test, rel->fields, rel->exprs));
    case REL_WINDOW:
        EACH (window, rel->windows) TRY(follows_from(test, window->partition));
        return true;
    default: return false;
    }
}

// This stops where the ids change, and so never enters a node that another source shares.
static Rel *lowest_place(Arena *arena, Rel *rel, const Expr *test) {
    for (size_t i = 0; stops_tests(rel) && i < rel->inputs.count; i++) {
        Rel *input = rel->inputs.items[i];
        if (expr_is_over(test, input->fields) && passes_rows(arena, rel, i, test))
            return lowest_place(arena, input, test);
    }
    return rel;
}

// The first of `done` is the node to replace. Its domains follow it, as they should.
static Rel *replace(Binder *b, Rel *rel, Rewrites *done) {
    if (rel->depth < done->items[0].from->depth) return rel;
    Rel *result = rewritten(*done, rel), shape = *rel;
    if (result) return result;
    bool changed = false;
    shape.inputs = (Rels){0};
    EACH (input, rel->inputs) {
        Rel *replaced = replace(b, *input, done);
        changed |= replaced != *input;
        APPEND(b->arena, &shape.inputs, replaced);
    }
    result = changed ? rel_new(b->maker, shape, NULL, NULL) : rel;
    APPEND(b->arena, done, (Rewrite){rel, result});
    return result;
}

// Unions of what is shared could otherwise double the work at every level.
enum { MOST_MOVES = 500 };

typedef struct {
    Binder *binder;
    int moves_left;
} Mover;

static Rel *move_test(Mover *m, Rel *rel, const Expr *test);

static Rel *filter_lowest(Mover *m, Rel *rel, const Expr *test) {
    Rel *moved = move_test(m, rel, test);
    return moved ? moved : rel_filter(m->binder->maker, rel, test);
}

// A copy of a projection or union that has the test on its inputs; null if it cannot.
static Rel *filter_inputs(Mover *m, const Rel *rel, const Expr *test) {
    Binder *b = m->binder;
    enum { LARGEST_MOVED = 1000 };
    if (!stops_tests(rel) || (rel->kind != REL_PROJECT && rel->kind != REL_UNION)) return NULL;
    Rel shape = *rel;
    shape.inputs = (Rels){0};
    EACH (input, rel->inputs) {
        Exprs values =
            rel->kind == REL_UNION ? fields_exprs(b->arena, (*input)->fields) : rel->exprs;
        const Expr *moved = expr_substitute(b->arena, test, rel->fields, values);
        if (!is_safe(moved) || moved->size > LARGEST_MOVED) return NULL;
        APPEND(b->arena, &shape.inputs, filter_lowest(m, *input, moved));
    }
    return rel_new(b->maker, shape, NULL, NULL);
}

// Null if the test stays on top.
static Rel *move_test(Mover *m, Rel *rel, const Expr *test) {
    Binder *b = m->binder;
    if (!test->has_column || !expr_is_over(test, rel->fields) || m->moves_left-- <= 0) return NULL;
    Rel *place = lowest_place(b->arena, rel, test), *filtered = filter_inputs(m, place, test);
    if (place == rel) return filtered;
    Rewrites done = {0};
    APPEND(b->arena, &done,
           (Rewrite){place, filtered ? filtered : rel_filter(b->maker, place, test)});
    return replace(b, rel, &done);
}

Rel *filter_early(Binder *b, Rel *rel, const Expr *condition) {
    Mover m = {b, MOST_MOVES};
    Exprs tests = expr_conjuncts(b->arena, condition), rest = {0};
    EACH (test, tests) {
        Rel *moved =
            b->language->conditions_commute && is_safe(*test) ? move_test(&m, rel, *test) : NULL;
        if (moved) {
            rel = moved;
        } else {
            APPEND(b->arena, &rest, *test);
        }
    }
    return rest.count ? rel_filter(b->maker, rel, expr_logic(b->arena, EXPR_AND, rest)) : rel;
}
