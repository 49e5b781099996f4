// Computes a correlated rowset for all values of its outer columns at once. These values, the
// domain, are joined in where the tree first reads them, and every node above keeps them apart.
// After Neumann and Kemper, "Unnesting Arbitrary Queries".
#include "bind/query/internal.h"

typedef struct {
    int from, to;
} Loop;

typedef struct {
    Binder *binder;
    Arena *arena;
    RelMaker *maker;
    Rel *domain;
    bool is_guard;
    Rewrites done;
    LIST(Loop) loops;  // The recursions that carry the domain, with their new ids.
} Push;

static Rel *push(Push *p, Rel *rel);

bool is_correlated(const Rel *rel, Fields outer) {
    EACH (field, rel->outer) {
        if (fields_find(outer, field->id) >= 0) return true;
    }
    return false;
}

static bool depends(const Push *p, const Rel *rel) {
    EACH (loop, p->loops) {
        if (fields_find(rel->outer, loop->from) >= 0) return true;
    }
    return is_correlated(rel, p->domain->fields) || (p->is_guard && rel->can_fail);
}

static Exprs after_domain(const Push *p, Exprs exprs) {
    Exprs both = fields_exprs(p->arena, p->domain->fields);
    EACH (e, exprs) APPEND(p->arena, &both, *e);
    return both;
}

static Fields with_domain(const Push *p, Fields fields) {
    return fields_concat(p->arena, p->domain->fields, fields);
}

// A row that only the right side of a full join has takes its shared values from there.
static Rel *merge_shared(Binder *b, Rel *join, Fields shared, Fields renamed) {
    Exprs values = fields_exprs(b->arena, join->fields);
    for (size_t i = 0; i < shared.count; i++) {
        const Expr **left = &values.items[fields_find(join->fields, shared.items[i].id)];
        const Expr *right = values.items[fields_find(join->fields, renamed.items[i].id)];
        *left = expr_coalesce(b->arena, (*left)->type, EXPRS(b->arena, *left, right), NOWHERE);
    }
    return rel_project(b->maker, join, values, join->fields);
}

Rel *join_back(Binder *b, JoinKind kind, Rel *left, Rel *right, Fields shared, const Expr *on) {
    Fields renamed = fields_renew(b->maker, shared),
           fields = fields_concat(b->arena, right->fields, (Fields){0});
    Exprs tests = {0};
    for (size_t i = 0; i < shared.count; i++) {
        fields.items[fields_find(fields, shared.items[i].id)] = renamed.items[i];
        APPEND(b->arena, &tests,
               expr_compare(b->arena, OP_EQUAL, true, field_expr(b->arena, shared.items[i]),
                            field_expr(b->arena, renamed.items[i])));
    }
    if (on) APPEND(b->arena, &tests, on);
    right = rel_project(b->maker, right, fields_exprs(b->arena, right->fields), fields);
    Rel *join =
        join_on(b, kind, left, right, tests.count ? expr_logic(b->arena, EXPR_AND, tests) : NULL);
    return kind == JOIN_FULL ? merge_shared(b, join, shared, renamed) : join;
}

static Rel *push_values(Push *p, const Rel *rel) {
    Rel *rows = p->domain;
    if (rel->rows.count == 1) return rel_append(p->maker, rows, rel->rows.items[0], rel->fields);
    const Expr *place = rel_expand(p->maker, &rows, expr_count(p->arena, (int64_t)rel->rows.count));
    Exprs values = {0};
    for (size_t i = 0; i < rel->fields.count; i++) {
        Exprs choices = {0};
        EACH (row, rel->rows) APPEND(p->arena, &choices, row->items[i]);
        APPEND(p->arena, &values, expr_choose(p->arena, rel->fields.items[i].type, place, choices));
    }
    return rel_append(p->maker, rows, values, rel->fields);
}

static Rel *push_filter(Push *p, const Rel *rel) {
    Rel *input = rel->inputs.items[0];
    if (depends(p, input)) return rel_filter(p->maker, push(p, input), rel->condition);
    return join_to_outer(p->binder, JOIN_INNER, p->domain, input, rel->condition);
}

static Rel *push_join(Push *p, const Rel *rel) {
    Rel *left = rel->inputs.items[0], *right = rel->inputs.items[1];
    Exprs tests = {0};
    EACH (key, rel->keys) {
        APPEND(p->arena, &tests,
               expr_compare(p->arena, OP_EQUAL, key->nulls_match, key->sides[0], key->sides[1]));
    }
    if (rel->condition) APPEND(p->arena, &tests, rel->condition);
    const Expr *on = tests.count ? expr_logic(p->arena, EXPR_AND, tests) : NULL;
    if (rel->join != JOIN_FULL && !depends(p, right))
        return join_on(p->binder, rel->join, push(p, left), right, on);
    if (rel->join == JOIN_INNER && !depends(p, left))
        return join_on(p->binder, JOIN_INNER, push(p, right), left, on);
    Rel *pushed = push(p, left);
    return join_back(p->binder, rel->join, pushed, push(p, right), p->domain->fields, on);
}

static Rel *push_group(Push *p, const Rel *rel) {
    Rel group = {.kind = REL_GROUP,
                 .fields = with_domain(p, rel->fields),
                 .exprs = after_domain(p, rel->exprs),
                 .key_count = p->domain->fields.count + rel->key_count};
    return rel_new(p->maker, group, push(p, rel->inputs.items[0]), NULL);
}

// A grouping with no keys gives a row even for no input.
static Rel *push_total(Push *p, const Rel *rel) {
    Rel *join =
        join_back(p->binder, JOIN_LEFT, p->domain, push_group(p, rel), p->domain->fields, NULL);
    Exprs totals = {0};
    EACH (field, rel->fields)
        APPEND(p->arena, &totals, expr_or_empty(p->arena, field_expr(p->arena, *field)));
    return rel_project(p->maker, join, after_domain(p, totals), with_domain(p, rel->fields));
}

static Rel *push_sort(Push *p, const Rel *rel) {
    Rel *rows = push(p, rel->inputs.items[0]);
    Window numbers = window_of_all(p->arena, &number_rows, rel->order);
    numbers.partition = after_domain(p, (Exprs){0});
    const Expr *number = rel_window(p->maker, &rows, numbers);
    Exprs tests = EXPRS(p->arena, expr_compare(p->arena, OP_GREATER, false, number,
                                               expr_count(p->arena, rel->offset)));
    int64_t last;
    if (rel->fetch != FETCH_ALL && !__builtin_add_overflow(rel->offset, rel->fetch, &last)) {
        APPEND(p->arena, &tests,
               expr_compare(p->arena, OP_LESS_EQUAL, false, number, expr_count(p->arena, last)));
    }
    return rel_filter(p->maker, rows, expr_logic(p->arena, EXPR_AND, tests));
}

// A REL_WINDOW or REL_EXPAND.
static Rel *push_adding(Push *p, const Rel *rel) {
    Rel *input = push(p, rel->inputs.items[0]);
    size_t kept = rel->inputs.items[0]->fields.count;
    Fields added = {rel->fields.items + kept, rel->fields.count - kept, 0};
    Rel shape = {.kind = rel->kind,
                 .fields = fields_concat(p->arena, input->fields, added),
                 .copies = rel->copies};
    EACH (window, rel->windows) {
        Window apart = *window;
        apart.partition = after_domain(p, window->partition);
        APPEND(p->arena, &shape.windows, apart);
    }
    return rel_new(p->maker, shape, input, NULL);
}

// A set operation, or either end of a recursion.
static Rel *push_positional(Push *p, const Rel *rel) {
    Rel shape = {.kind = rel->kind, .pos = rel->pos, .fields = with_domain(p, rel->fields)};
    if (rel->kind == REL_RECURSION)
        APPEND(p->arena, &p->loops, (Loop){rel->loop, ++p->maker->last_id});
    EACH (loop, p->loops) {
        if (loop->from == rel->loop) shape.loop = loop->to;
    }
    EACH (input, rel->inputs) {
        APPEND(p->arena, &shape.inputs,
               rel_pick(p->maker, push(p, *input), with_domain(p, (*input)->fields)));
    }
    return rel_new(p->maker, shape, NULL, NULL);
}

static Rel *push_into(Push *p, const Rel *rel) {
    switch (rel->kind) {
    case REL_VALUES: return push_values(p, rel);
    case REL_PROJECT:
        return rel_project(p->maker, push(p, rel->inputs.items[0]), after_domain(p, rel->exprs),
                           with_domain(p, rel->fields));
    case REL_FILTER: return push_filter(p, rel);
    case REL_JOIN: return push_join(p, rel);
    case REL_GROUP: return rel->key_count ? push_group(p, rel) : push_total(p, rel);
    case REL_SORT: return push_sort(p, rel);
    case REL_WINDOW:
    case REL_EXPAND: return push_adding(p, rel);
    default: return push_positional(p, rel);
    }
}

// Gives the fields of `rel` and of the domain, in any order and perhaps among others.
static Rel *push(Push *p, Rel *rel) {
    if (rel_is_one_row(rel)) return p->domain;
    if (!depends(p, rel)) return join_on(p->binder, JOIN_INNER, p->domain, rel, NULL);
    Rel *pushed = rewritten(p->done, rel);
    if (pushed) return pushed;
    pushed = push_into(p, rel);
    APPEND(p->arena, &p->done, (Rewrite){rel, pushed});
    return pushed;
}

static Push push_open(Binder *b, Rel *domain, bool is_guard) {
    return (Push){
        .binder = b, .arena = b->arena, .maker = b->maker, .domain = domain, .is_guard = is_guard};
}

Rel *decorrelate(Binder *b, Rel *domain, Rel *rel, bool is_guard) {
    Push p = push_open(b, domain, is_guard);
    return rel_pick(b->maker, push(&p, rel), with_domain(&p, rel->fields));
}

Rel *decorrelate_group(Binder *b, Rel *domain, const Rel *group, bool is_guard) {
    Push p = push_open(b, domain, is_guard);
    return push_group(&p, group);
}
