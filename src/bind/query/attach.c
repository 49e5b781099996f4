// Joins subqueries to the rows that use them, so that expressions read their results as columns.
#include "bind/query/internal.h"

// What must hold for a row to reach a part of an expression.
typedef struct Guard Guard;
struct Guard {
    const Expr *test;
    const Guard *earlier;
};

typedef struct {
    const Expr *use;
    const Guard *guard;
    Fields results;  // One for each of the subquery's fields, or one that is null for no rows.
} Attached;

typedef struct {
    Binder *binder;
    Rel *rows;
    Rel *first_rows;  // Before any was joined. Domains that share it keep it only once.
    LIST(Attached) attached;
} Attacher;

Rel *with_parameters(Binder *b, Rel *rel, const Expr *subquery) {
    Fields added = {0};
    Exprs values = {0};
    for (size_t i = 0; i < subquery->args.count; i++) {
        Field parameter = subquery->subquery->parameters.items[i];
        const Expr *arg = subquery->args.items[i];
        if ((arg->kind == EXPR_COLUMN && arg->column == parameter.id) ||
            fields_find(rel->fields, parameter.id) >= 0) {
            continue;
        }
        parameter.type.nullable |= arg->type.nullable;
        APPEND(b->arena, &added, parameter);
        APPEND(b->arena, &values, arg);
    }
    return added.count ? rel_append(b->maker, rel, values, added) : rel;
}

static const Expr *guard_condition(Arena *arena, const Guard *guard) {
    if (!guard->earlier) return guard->test;
    return expr_logic(arena, EXPR_AND,
                      EXPRS(arena, guard_condition(arena, guard->earlier), guard->test));
}

static Rel *guarded_domain(const Attacher *a, const Rel *subquery, const Guard *guard) {
    Binder *b = a->binder;
    const Expr *condition = guard ? guard_condition(b->arena, guard) : NULL;
    Fields first = a->first_rows->fields;
    bool first_suffices = !condition || expr_is_over(condition, first);
    EACH (field, subquery->outer) first_suffices &= fields_find(first, field->id) >= 0;
    Rel *rows = first_suffices ? a->first_rows : a->rows;
    return domain_of(b, condition ? rel_filter(b->maker, rows, condition) : rows, subquery);
}

// The rows of `domain` for which the subquery has any.
static Rel *matching_domain(Binder *b, Rel *domain, Rel *subquery, bool is_guard) {
    if (!is_guard) return apply_join(b, JOIN_LEFT_SEMI, domain, subquery);
    return join_back(b, JOIN_LEFT_SEMI, domain, decorrelate(b, domain, subquery, true),
                     domain->fields, NULL);
}

// Of a rowset with one field and at most one row.
static Rel *row_or_null(Binder *b, Rel *rows) {
    const Expr *value = field_expr(b->arena, rows->fields.items[0]);
    return rel_group(b->maker, rows, EXPRS(b->arena, expr_pick_value(b->arena, &any_value, value)),
                     0);
}

static Fields join_subquery(Attacher *a, const Subquery *subquery, const Guard *guard) {
    Binder *b = a->binder;
    Rel *right = subquery->rows;
    bool exists = subquery->tests_existence, correlated = is_correlated(right, a->rows->fields);
    Fields shared = {0};
    if (correlated || guard) {
        Rel *domain = guarded_domain(a, right, guard);
        right = exists ? matching_domain(b, domain, right, !correlated)
                       : decorrelate_group(b, domain, right, !correlated);
        if (correlated) shared = domain->fields;
    } else if (exists && right->outer.count) {  // Any other has its limit.
        right = rel_limit(b->maker, right, 1);
    }
    Exprs values = exists ? EXPRS(b->arena, expr_bool(b->arena, true))
                          : fields_exprs(b->arena, subquery->rows->fields);
    Fields results = fields_for(b->maker, values);
    EACH (field, shared) APPEND(b->arena, &values, field_expr(b->arena, *field));
    right = rel_project(b->maker, right, values, fields_concat(b->arena, results, shared));
    if (!correlated && !guard && rel_is_one_row(a->rows)) {
        a->rows = exists ? row_or_null(b, right) : right;
        return a->rows->fields;
    }
    JoinKind kind = correlated || guard || exists ? JOIN_LEFT : JOIN_INNER;
    a->rows = join_back(b, kind, a->rows, right, shared, NULL);
    return results;
}

// Whether the earlier join was made for every row that reaches this use.
static bool serves(const Attached *earlier, const Expr *use, const Guard *guard) {
    TRY(earlier->use->subquery == use->subquery);
    for (size_t i = 0; i < use->args.count; i++)
        TRY(expr_equal(earlier->use->args.items[i], use->args.items[i]));
    while (guard && guard != earlier->guard) guard = guard->earlier;
    return guard == earlier->guard;
}

static Fields results_of(Attacher *a, const Expr *use, const Guard *guard) {
    EACH (earlier, a->attached) {
        if (serves(earlier, use, guard)) return earlier->results;
    }
    if (!use->subquery->rows->can_fail) guard = NULL;
    a->rows = with_parameters(a->binder, a->rows, use);
    Attached attached = {use, guard, join_subquery(a, use->subquery, guard)};
    APPEND(a->binder->arena, &a->attached, attached);
    return attached.results;
}

static const Expr *read_result(Attacher *a, const Expr *use, const Guard *guard) {
    Arena *arena = a->binder->arena;
    Field result = results_of(a, use, guard).items[use->column];
    const Expr *value = expr_column(arena, result.id, type_nullable(use->type, true), use->pos);
    if (use->subquery->tests_existence) return expr_not(arena, expr_is_null(arena, value));
    return expr_or_empty(arena, expr_retype(arena, value, use->type));
}

// What holds of operand `i` where evaluation goes on to the next alternative; null for anything.
static const Expr *passed_over(Arena *arena, const Expr *e, size_t i) {
    const Expr *arg = e->args.items[i];
    if (e->kind == EXPR_COALESCE) return expr_is_null(arena, arg);
    if (e->kind != EXPR_AND && e->kind != EXPR_OR && (e->kind != EXPR_CASE || i % 2)) return NULL;
    return expr_not(
        arena, expr_compare(arena, OP_EQUAL, true, arg, expr_bool(arena, e->kind != EXPR_AND)));
}

static const Expr *attach(Attacher *a, const Expr *e, const Guard *guard) {
    if (!e->has_subquery) return e;
    Arena *arena = a->binder->arena;
    Expr shape = *e;
    shape.args = exprs_from(arena, e->args.items, e->args.count);
    const Guard *next = guard, *before = guard;
    for (size_t i = 0; i < shape.args.count; i++) {
        const Expr **arg = &shape.args.items[i];
        bool is_then = e->kind == EXPR_CASE && i % 2;
        *arg = attach(a, *arg, is_then ? CLONE(arena, (Guard){arg[-1], before}) : next);
        const Expr *test = passed_over(arena, &shape, i);
        before = next;
        if (test) next = CLONE(arena, (Guard){test, next});
    }
    e = expr_new(arena, shape);
    return e->kind == EXPR_SUBQUERY ? read_result(a, e, guard) : e;
}

void attach_subqueries(Binder *b, Exprs exprs, Rel **rel) {
    Attacher a = {.binder = b, .rows = *rel, .first_rows = *rel};
    EACH (e, exprs) *e = attach(&a, *e, NULL);
    *rel = a.rows;
}

static bool attach_one(Binder *b, Rel **rel, const Expr **e) {
    TRY(refuse_window(b, *e));
    attach_subqueries(b, (Exprs){e, 1, 1}, rel);
    return true;
}

bool bind_row_value(Binder *b, const Scope *scope, const Node *node, Rel **rel, const Expr **out) {
    return bind_deferred_value(b, scope, node, out) && attach_one(b, rel, out);
}

bool bind_row_condition(Binder *b, const Scope *scope, const Node *node, Rel **rel,
                        const Expr **out) {
    return bind_deferred_condition(b, scope, node, out) && attach_one(b, rel, out);
}
