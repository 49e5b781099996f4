// Builds joins, and finds their keys in their conditions.
#include "bind/query/internal.h"

typedef struct {
    Binder *binder;
    Rel *sides[2];
    JoinKeys keys;
    Exprs rest;  // The conjuncts that became no keys.
} Join;

// A key that can fail is computed below the join, and only where the conditions before it hold.
static const Expr *guard_key(Join *j, int side, const Expr *key) {
    if (!key->can_fail) return key;
    Arena *arena = j->binder->arena;
    Exprs guards = {0};
    EACH (earlier, j->rest) {
        if (expr_is_over(*earlier, j->sides[side]->fields)) APPEND(arena, &guards, *earlier);
    }
    if (guards.count) {
        const Expr *null = expr_null(arena, key->type);
        key = expr_case(arena, null->type,
                        EXPRS(arena, expr_logic(arena, EXPR_AND, guards), key, null), key->pos);
    }
    return rel_extend(j->binder->maker, &j->sides[side], key);
}

int key_side(const Expr *test, const Rel *left, const Rel *right) {
    if (test->kind != EXPR_COMPARE || test->op != OP_EQUAL || test->varies || test->has_subquery)
        return -1;
    for (int first = 0; first < 2; first++) {
        const Expr *own = test->args.items[first], *other = test->args.items[!first];
        if (own->has_column && expr_is_over(own, left->fields) && other->has_column &&
            expr_is_over(other, right->fields)) {
            return first;
        }
    }
    return -1;
}

static const Expr *unconverted(const Expr *e) {
    while (e->kind == EXPR_CALL && (e->function->match_key || e->function->widens))
        e = e->args.items[0];
    return e;
}

static bool tests_for_null(const Expr *test, const Expr *value) {
    return test->kind == EXPR_IS_NULL &&
           expr_equal(unconverted(test->args.items[0]), unconverted(value));
}

const Expr *as_equality(Arena *arena, const Expr *test) {
    if (test->kind != EXPR_OR || test->args.count != 2 || test->varies) return test;
    bool swaps = test->args.items[0]->kind == EXPR_AND;
    const Expr *equal = test->args.items[swaps], *nulls = test->args.items[!swaps];
    if (equal->kind != EXPR_COMPARE || equal->op != OP_EQUAL || nulls->kind != EXPR_AND ||
        nulls->args.count != 2)
        return test;
    const Expr *a = equal->args.items[0], *b = equal->args.items[1];
    for (int i = 0; i < 2; i++) {
        if (tests_for_null(nulls->args.items[i], a) && tests_for_null(nulls->args.items[!i], b))
            return expr_compare(arena, OP_EQUAL, true, a, b);
    }
    return test;
}

JoinKey join_key(const Expr *equality, const Expr *left, const Expr *right) {
    return (JoinKey){{left, right},
                     equality->two_valued && left->type.nullable && right->type.nullable};
}

static bool take_key(Join *j, const Expr *e) {
    int first = key_side(e, j->sides[0], j->sides[1]);
    TRY(first >= 0 && !(e->can_fail && j->keys.count));
    const Expr *left = e->args.items[first], *right = e->args.items[!first];
    JoinKey key = join_key(e, left, right);
    key.sides[0] = guard_key(j, 0, left);
    key.sides[1] = guard_key(j, 1, right);
    APPEND(j->binder->arena, &j->keys, key);
    return true;
}

// Turns the join into one of the kinds that a REL_JOIN has.
static JoinKind make_plain(JoinKind kind, Rel *sides[2]) {
    static const struct {
        JoinKind kind;
        bool swaps;
    } plain[] = {
        [JOIN_INNER] = {JOIN_INNER, false},         [JOIN_CROSS] = {JOIN_INNER, false},
        [JOIN_LEFT] = {JOIN_LEFT, false},           [JOIN_RIGHT] = {JOIN_LEFT, true},
        [JOIN_FULL] = {JOIN_FULL, false},           [JOIN_LEFT_SEMI] = {JOIN_LEFT_SEMI, false},
        [JOIN_RIGHT_SEMI] = {JOIN_LEFT_SEMI, true}, [JOIN_LEFT_ANTI] = {JOIN_LEFT_ANTI, false},
        [JOIN_RIGHT_ANTI] = {JOIN_LEFT_ANTI, true},
    };
    Rel *first = sides[plain[kind].swaps];
    sides[1] = sides[!plain[kind].swaps];
    sides[0] = first;
    return plain[kind].kind;
}

Rel *join_on(Binder *b, JoinKind kind, Rel *left, Rel *right, const Expr *on) {
    Join j = {.binder = b, .sides = {left, right}};
    kind = make_plain(kind, j.sides);
    Exprs conjuncts = expr_conjuncts(b->arena, on);
    EACH (conjunct, conjuncts) {
        if (!take_key(&j, as_equality(b->arena, *conjunct))) APPEND(b->arena, &j.rest, *conjunct);
    }
    const Expr *rest = j.rest.count ? expr_logic(b->arena, EXPR_AND, j.rest) : NULL;
    if (rest && kind == JOIN_INNER) {
        return rel_filter(b->maker, rel_join(b->maker, kind, j.sides[0], j.sides[1], j.keys, NULL),
                          rest);
    }
    // Led by the whole condition's own order, it cannot be moved to rows that match nothing.
    if (rest && rest->can_fail) rest = on;
    return rel_join(b->maker, kind, j.sides[0], j.sides[1], j.keys, rest);
}

// Computes each part of the condition that has a subquery and reads one side only on that side.
static const Expr *attach_to_side(void *context, const Expr *e) {
    Join *j = context;
    if (!e->has_subquery) return e;
    for (int side = 0; side < 2; side++) {
        if (expr_reads(e, j->sides[!side]->fields)) continue;
        attach_subqueries(j->binder, (Exprs){&e, 1, 1}, &j->sides[side]);
        return e;
    }
    return NULL;
}

static bool join_by_subqueries(Binder *b, JoinKind kind, Join j, const Expr *on, Rel **out) {
    if (kind == JOIN_INNER) {
        *out = filter_rows(b, join_on(b, kind, j.sides[0], j.sides[1], NULL), on);
        return true;
    }
    Join apart = j;
    const Expr *plain = expr_rewrite(b->arena, on, attach_to_side, &apart);
    if (!plain->has_subquery) {
        *out = join_on(b, kind, apart.sides[0], apart.sides[1], plain);
        return true;
    }
    if (kind == JOIN_FULL)
        return fail_unsupported(b->diag, on->pos,
                                "a subquery that reads both sides of a full join");
    *out = apply_join(b, kind, j.sides[0], filter_rows(b, j.sides[1], on));
    return true;
}

// Rows that can match nothing must not fail on their way to the join.
static void filter_side(Binder *b, Rel **side, const Expr *on) {
    Exprs tests = expr_conjuncts(b->arena, on);
    EACH (test, tests) {
        if ((*side)->can_fail && is_safe(*test) && expr_is_over(*test, (*side)->fields))
            *side = filter_early(b, *side, *test);
    }
}

bool bind_join(Binder *b, JoinKind kind, const Scope *scope, const Node *node, Rel *left,
               Rel *right, Rel **out) {
    const Expr *on = NULL;
    if (node) TRY(bind_deferred_condition(b, scope, node, &on) && refuse_aggregate(b, on, "ON"));
    Join j = {.binder = b, .sides = {left, right}};
    kind = make_plain(kind, j.sides);
    if (b->language->conditions_commute && kind != JOIN_FULL) {
        if (kind == JOIN_INNER) filter_side(b, &j.sides[0], on);
        filter_side(b, &j.sides[1], on);
    }
    if (on && on->has_subquery) return join_by_subqueries(b, kind, j, on, out);
    *out = join_on(b, kind, j.sides[0], j.sides[1], on);
    return true;
}
