// Filters rows. Tests that link the sources of a comma join become its keys, and EXISTS and IN
// become semijoins.
#include "bind/query/internal.h"

static bool is_never(const Expr *e, bool truth) {
    if (e->kind != (truth ? EXPR_AND : EXPR_OR)) return expr_is_null_constant(e);
    return expr_is_null_constant(e->args.items[e->args.count - 1]);
}

// Adds tests that all are true just where `e` is `truth`. Only that matters to a filter, so the
// parts of IN that tell unknown from false fall away.
static void add_tests(Arena *arena, const Expr *e, bool truth, Exprs *tests) {
    if (e->kind == EXPR_NOT && e->has_subquery) {
        add_tests(arena, e->args.items[0], !truth, tests);
    } else if (e->kind == (truth ? EXPR_AND : EXPR_OR)) {
        EACH (arg, e->args) add_tests(arena, *arg, truth, tests);
    } else if (e->kind == (truth ? EXPR_OR : EXPR_AND) && e->args.count == 2 &&
               is_never(e->args.items[1], truth)) {
        add_tests(arena, e->args.items[0], truth, tests);
    } else {
        APPEND(arena, tests, truth ? as_equality(arena, e) : expr_not(arena, e));
    }
}

static Exprs safe_first(Arena *arena, Exprs tests) {
    Exprs sorted = {0};
    for (int safe = 1; safe >= 0; safe--) {
        EACH (test, tests) {
            if (is_safe(*test) == safe) APPEND(arena, &sorted, *test);
        }
    }
    return sorted;
}

// The sources of a comma join, and the tests that have found no place among them yet.
typedef struct {
    Binder *binder;
    Rels sources;
    Exprs tests;
} Product;

static void add_sources(Product *p, Rel *rel) {
    if (rel->kind == REL_JOIN && rel->join == JOIN_INNER && !rel->keys.count && !rel->condition) {
        EACH (input, rel->inputs) add_sources(p, *input);
    } else {
        APPEND(p->binder->arena, &p->sources, rel);
    }
}

static bool is_linked(const Product *p, const Rel *left, const Rel *right, bool safely) {
    EACH (test, p->tests) {
        if (key_side(*test, left, right) >= 0 && (!safely || is_safe(*test))) return true;
    }
    return false;
}

// Takes the safe tests that `left` and `right` can answer, and a key if that leaves them none.
// Gives null if there are no such tests.
static const Expr *take_tests(Product *p, const Rel *left, const Rel *right) {
    Arena *arena = p->binder->arena;
    Fields fields = right ? fields_concat(arena, left->fields, right->fields) : left->fields;
    bool needs_key = right && !is_linked(p, left, right, true);
    Exprs taken = {0}, rest = {0};
    EACH (test, p->tests) {
        bool is_key = needs_key && key_side(*test, left, right) >= 0;
        Exprs *list = is_key || (is_safe(*test) && expr_is_over(*test, fields)) ? &taken : &rest;
        needs_key &= !is_key;
        APPEND(arena, list, *test);
    }
    p->tests = rest;
    return taken.count ? expr_logic(arena, EXPR_AND, taken) : NULL;
}

// The first source that has a key to `joined`, or else just the first.
static Rel *take_source(Product *p, const Rel *joined) {
    size_t place = 0;
    while (place < p->sources.count && !is_linked(p, joined, p->sources.items[place], false))
        place++;
    place %= p->sources.count;
    Rel *source = p->sources.items[place];
    for (p->sources.count--; place < p->sources.count; place++)
        p->sources.items[place] = p->sources.items[place + 1];
    return source;
}

static Rel *join_sources(Binder *b, Rel *rel, Exprs *tests) {
    Product p = {.binder = b, .tests = *tests};
    add_sources(&p, rel);
    if (p.sources.count == 1) return rel;
    EACH (source, p.sources) {
        const Expr *own = take_tests(&p, *source, NULL);
        if (own) *source = filter_early(b, *source, own);
    }
    rel = *p.sources.items++;
    for (p.sources.count--; p.sources.count;) {
        Rel *next = take_source(&p, rel);
        rel = join_on(b, JOIN_INNER, rel, next, take_tests(&p, rel, next));
    }
    *tests = p.tests;
    return rel;
}

static Rel *filter_by_subquery(Binder *b, Rel *rel, const Expr *test) {
    const Expr *use = test->kind == EXPR_NOT ? test->args.items[0] : test;
    bool is_plain = use->kind == EXPR_SUBQUERY && use->subquery->tests_existence;
    EACH (arg, use->args) is_plain &= !(*arg)->has_subquery;
    if (is_plain) {
        return apply_join(b, use == test ? JOIN_LEFT_SEMI : JOIN_LEFT_ANTI,
                          with_parameters(b, rel, use), use->subquery->rows);
    }
    attach_subqueries(b, (Exprs){&test, 1, 1}, &rel);
    return rel_filter(b->maker, rel, test);
}

Rel *filter_rows(Binder *b, Rel *rel, const Expr *condition) {
    Fields fields = rel->fields;
    Exprs tests = {0};
    add_tests(b->arena, condition, true, &tests);
    Rel *joined = rel;
    if (b->language->conditions_commute) {
        tests = safe_first(b->arena, tests);
        joined = join_sources(b, rel, &tests);
    }
    bool keeps_fields = joined == rel && !condition->has_subquery;
    for (size_t from = 0, to = 0; from < tests.count; from = to) {
        while (to < tests.count && !tests.items[to]->has_subquery) to++;
        Exprs plain = exprs_from(b->arena, tests.items + from, to - from);
        joined = plain.count ? filter_early(b, joined, expr_logic(b->arena, EXPR_AND, plain))
                             : filter_by_subquery(b, joined, tests.items[to++]);
    }
    return keeps_fields || !fields.count ? joined : rel_pick(b->maker, joined, fields);
}

bool bind_where(Binder *b, const Scope *scope, const Node *node, Rel **rel) {
    const Expr *condition;
    TRY(bind_deferred_condition(b, scope, node, &condition) &&
        refuse_aggregate(b, condition, "WHERE"));
    *rel = filter_rows(b, *rel, condition);
    return true;
}
