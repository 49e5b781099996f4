// A test such as `a.n = b.n + 1` can fail, so it waits for the pairs of rows that the join's other
// tests let through, and those may be very many. Once a query has shown that its operands fail for
// no row, they are computed below the join, which then matches rows by them.
#include "bind/query/query.h"
#include "expr/aggregate.h"
#include "plan/ahead/ahead.h"

typedef struct {
    Lookahead *lookahead;
    const Rel *join;
    Rel *sides[2];
    JoinKeys keys;
    Exprs tests;  // Those that have been proved, and are no keys.
} Prover;

// The one input that `e` reads, or -1.
static int side_of(const Rel *join, const Expr *e) {
    for (int side = 0; e->has_column && side < 2; side++) {
        if (expr_is_over(e, join->inputs.items[side]->fields)) return side;
    }
    return -1;
}

// The operand that reads the join's left input, if the other reads its right; or else -1.
static int left_operand(const Rel *join, const Expr *test) {
    if (test->kind != EXPR_COMPARE || !test->can_fail || test->varies) return -1;
    bool narrows = test->op == OP_EQUAL || (test->op != OP_NOT_EQUAL && !join->keys.count);
    for (int left = 0; narrows && left < 2; left++) {
        if (side_of(join, test->args.items[left]) == 0 &&
            side_of(join, test->args.items[!left]) == 1)
            return left;
    }
    return -1;
}

static bool tries_every_pair(Prover *p) {
    return !p->keys.count && !is_keyed(p->lookahead, p->join) &&
           has_long_sides(p->lookahead, p->join);
}

// Files are read twice only to save trying every pair.
static bool can_try(Prover *p, const Rel *input) {
    Lookahead *l = p->lookahead;
    return is_repeatable(l, input) || (!traits_of(l, input)->has_effects && tries_every_pair(p));
}

static bool never_fails(Prover *p, int side, const Expr *value) {
    Lookahead *l = p->lookahead;
    Arena *arena = l->maker->arena;
    const Rel *input = p->join->inputs.items[side];
    if (!value->can_fail) return true;
    TRY(can_try(p, input));
    Rel *rows = wanted_rows(l, input, copy_for_query(l, input));
    Exprs count = EXPRS(arena, expr_pick_value(arena, &least_value, value));
    return run_ahead(l, rel_group(l->maker, rows, count, 0), &(Tuples){0});
}

static const Expr *compute_below(Prover *p, int side, const Expr *value) {
    Rel **rows = &p->sides[side];
    if (!value->can_fail) return value;
    // Rows that change no result must not fail, so they go first.
    if (*rows == p->join->inputs.items[side]) *rows = wanted_rows(p->lookahead, *rows, *rows);
    return rel_extend(p->lookahead->maker, rows, value);
}

static bool operands_never_fail(Prover *p, const Expr *e) {
    if (!e->can_fail) return true;
    int side = side_of(p->join, e);
    if (side >= 0) return never_fails(p, side, e);
    TRY(e->kind == EXPR_OR || e->kind == EXPR_AND || e->kind == EXPR_COMPARE || e->kind == EXPR_IN);
    EACH (arg, e->args) TRY(operands_never_fail(p, *arg));
    return true;
}

static const Expr *compute_operand(void *context, const Expr *e) {
    Prover *p = context;
    if (!e->can_fail) return e;
    int side = side_of(p->join, e);
    return side < 0 ? NULL : compute_below(p, side, e);
}

// Once it cannot fail, split_alternatives can find its keys.
static bool take_alternatives(Prover *p, const Expr *test) {
    Arena *arena = p->lookahead->maker->arena;
    TRY(test->can_fail && !test->varies && side_of(p->join, test) < 0 &&
        expr_is_over(test, pair_fields(arena, p->join)) && tries_every_pair(p) &&
        operands_never_fail(p, test));
    APPEND(arena, &p->tests, expr_rewrite(arena, test, compute_operand, p));
    return true;
}

static bool take_test(Prover *p, const Expr *test) {
    Arena *arena = p->lookahead->maker->arena;
    if (test->kind == EXPR_OR || test->kind == EXPR_IN) return take_alternatives(p, test);
    int left = left_operand(p->join, test);
    TRY(left >= 0);
    const Expr *a = test->args.items[left], *b = test->args.items[!left];
    TRY(never_fails(p, 0, a) && never_fails(p, 1, b));
    a = compute_below(p, 0, a);
    b = compute_below(p, 1, b);
    if (test->op == OP_EQUAL) {
        APPEND(arena, &p->keys, join_key(test, a, b));
    } else {
        Operator op = left ? operator_mirrored(test->op) : test->op;
        APPEND(arena, &p->tests, expr_compare(arena, op, test->two_valued, a, b));
    }
    return true;
}

// Gives the tests that stay.
static Exprs take_tests(Prover *p, const Expr *condition) {
    Arena *arena = p->lookahead->maker->arena;
    Exprs tests = expr_conjuncts(arena, condition), rest = {0};
    EACH (test, tests) {
        if (!take_test(p, *test)) APPEND(arena, &rest, *test);
    }
    return rest;
}

void prove_join_keys(Lookahead *l, Rel *join) {
    Arena *arena = l->maker->arena;
    Prover p = {l, join, {join->inputs.items[0], join->inputs.items[1]}, .keys = join->keys};
    if (!may_have_many_pairs(l, join)) return;
    p.keys.capacity = 0;
    Rels filters = filters_above(l, join);
    EACH (filter, filters)
        (*filter)->condition = expr_logic(arena, EXPR_AND, take_tests(&p, (*filter)->condition));
    Exprs rest = take_tests(&p, join->condition);
    if (p.keys.count == join->keys.count && !p.tests.count) return;
    EACH (test, rest) APPEND(arena, &p.tests, *test);
    const Expr *condition = p.tests.count ? expr_logic(arena, EXPR_AND, p.tests) : NULL;
    become_projection(l, join,
                      rel_join(l->maker, join->join, p.sides[0], p.sides[1], p.keys, condition),
                      fields_exprs(arena, join->fields));
}
