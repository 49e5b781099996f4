// A join by `a.mail = b.mail OR a.phone = b.phone` has no key, and would try every pair of rows.
// It becomes a union of joins, one for each alternative, which share the two inputs.
#include "bind/query/query.h"
#include "plan/ahead/ahead.h"

// Each reads both inputs again.
enum { MOST_ALTERNATIVES = 8 };

typedef struct {
    const Expr *test;
    JoinKeys keys;
    Exprs rest;  // The conjuncts that became no keys.
} Alternative;
typedef LIST(Alternative) Alternatives;

static void add_disjuncts(Arena *arena, const Expr *e, Exprs *out) {
    e = as_equality(arena, e);
    if (e->kind == EXPR_OR) {
        EACH (arg, e->args) add_disjuncts(arena, *arg, out);
    } else if (e->kind == EXPR_IN && e->args.count <= MOST_ALTERNATIVES + 1) {
        const Expr **args = e->args.items;
        for (size_t i = 1; i < e->args.count; i++)
            APPEND(arena, out, expr_compare(arena, OP_EQUAL, e->two_valued, args[0], args[i]));
    } else {
        APPEND(arena, out, e);
    }
}

static Alternative alternative_of(Arena *arena, const Rel *join, const Expr *test) {
    Alternative a = {.test = test};
    Exprs conjuncts = expr_conjuncts(arena, test);
    EACH (conjunct, conjuncts) {
        const Expr *e = as_equality(arena, *conjunct);
        int left = key_side(e, join->inputs.items[0], join->inputs.items[1]);
        if (left < 0) {
            APPEND(arena, &a.rest, *conjunct);
        } else {
            APPEND(arena, &a.keys, join_key(e, e->args.items[left], e->args.items[!left]));
        }
    }
    return a;
}

static bool all_have(Arena *arena, Exprs tests, const Expr *conjunct) {
    EACH (test, tests) TRY(exprs_find(expr_conjuncts(arena, *test), conjunct) >= 0);
    return true;
}

static bool find_alternatives(Arena *arena, const Rel *join, const Expr *test, Alternatives *out) {
    TRY(!test->can_fail && !test->varies && expr_is_over(test, pair_fields(arena, join)));
    Exprs tests = {0};
    add_disjuncts(arena, test, &tests);
    TRY(tests.count > 1 && tests.count <= MOST_ALTERNATIVES);
    // The engine finds a key that all of them have.
    Exprs first = expr_conjuncts(arena, tests.items[0]);
    EACH (e, first) {
        TRY(key_side(*e, join->inputs.items[0], join->inputs.items[1]) < 0 ||
            !all_have(arena, tests, *e));
    }
    *out = (Alternatives){0};
    EACH (each, tests) {
        APPEND(arena, out, alternative_of(arena, join, *each));
        TRY(out->items[out->count - 1].keys.count);
    }
    return true;
}

typedef struct {
    RelMaker *maker;
    Rel *right;
    Exprs rest;  // What the join's own condition asks besides.
} Splitter;

static Rel *join_by(const Splitter *s, JoinKind kind, Rel *left, const Alternative *a, Exprs more) {
    Arena *arena = s->maker->arena;
    Exprs tests = {0};
    EACH (test, a->rest) APPEND(arena, &tests, *test);
    EACH (test, more) APPEND(arena, &tests, *test);
    EACH (test, s->rest) APPEND(arena, &tests, *test);
    return rel_join(s->maker, kind, left, s->right, a->keys,
                    tests.count ? expr_logic(arena, EXPR_AND, tests) : NULL);
}

static const Expr *is_not_true(Arena *arena, const Expr *test) {
    return expr_case(arena, TYPE(BOOL),
                     EXPRS(arena, test, expr_bool(arena, false), expr_bool(arena, true)),
                     test->pos);
}

// Has nulls for those of `fields` that the rows lack.
static Rel *with_missing_side(RelMaker *maker, Rel *rows, Fields fields) {
    Exprs values = {0};
    EACH (field, fields) {
        APPEND(maker->arena, &values,
               fields_find(rows->fields, field->id) < 0 ? expr_null(maker->arena, field->type)
                                                        : field_expr(maker->arena, *field));
    }
    return rel_project(maker, rows, values, (Fields){0});
}

static Rel *unmatched_right(const Splitter *s, Rel *left, Alternatives alternatives) {
    Splitter mirror = {s->maker, left, s->rest};
    Rel *rows = s->right;
    EACH (a, alternatives) {
        Alternative swapped = {.rest = a->rest};
        EACH (key, a->keys) {
            APPEND(s->maker->arena, &swapped.keys,
                   (JoinKey){{key->sides[1], key->sides[0]}, key->nulls_match});
        }
        rows = join_by(&mirror, JOIN_LEFT_ANTI, rows, &swapped, (Exprs){0});
    }
    return rows;
}

// A pair of rows, or a semijoin's row, comes from the first alternative that it meets.
static Rel *unite(const Splitter *s, const Rel *join, Rel *left, Alternatives alternatives) {
    JoinKind kind = join->join;
    Arena *arena = s->maker->arena;
    Rels arms = {0};
    Rel *unmatched = left;
    Exprs unmet = {0};
    EACH (a, alternatives) {
        APPEND(arena, &arms,
               kind == JOIN_LEFT_SEMI ? join_by(s, kind, unmatched, a, (Exprs){0})
                                      : join_by(s, JOIN_INNER, left, a, unmet));
        APPEND(arena, &unmet, is_not_true(arena, a->test));
        unmatched = join_by(s, JOIN_LEFT_ANTI, unmatched, a, (Exprs){0});
    }
    if (kind == JOIN_LEFT_ANTI) return unmatched;
    if (kind == JOIN_LEFT || kind == JOIN_FULL)
        APPEND(arena, &arms, with_missing_side(s->maker, unmatched, join->fields));
    if (kind == JOIN_FULL) {
        unmatched = unmatched_right(s, left, alternatives);
        APPEND(arena, &arms, with_missing_side(s->maker, unmatched, join->fields));
    }
    return rel_set(s->maker, REL_UNION, arms);
}

static void split(Lookahead *l, Rel *join, const Expr *test, Alternatives alternatives) {
    Arena *arena = l->maker->arena;
    Rel **sides = join->inputs.items;
    Splitter s = {l->maker, .right = wanted_rows(l, sides[1], sides[1])};
    Exprs own = expr_conjuncts(arena, join->condition);
    // In its own order, a condition that can fail does so for no other rows than before.
    bool can_fail = join->condition && join->condition->can_fail;
    EACH (e, own) {
        if (can_fail || !expr_equal(*e, test)) APPEND(arena, &s.rest, *e);
    }
    Rel *rows = unite(&s, join, wanted_rows(l, sides[0], sides[0]), alternatives);
    become_projection(l, join, rows, fields_exprs(arena, rows->fields));
}

void split_alternatives(Lookahead *l, Rel *join) {
    if (!may_have_many_pairs(l, join) || is_keyed(l, join) ||
        (join->condition && join->condition->varies))
        return;
    Exprs tests = join_tests(l, join);
    Alternatives alternatives;
    EACH (test, tests) {
        if (!find_alternatives(l->maker->arena, join, *test, &alternatives)) continue;
        if (has_long_sides(l, join)) split(l, join, *test, alternatives);
        return;
    }
}
