// Types expressions through the language, and computes what is constant in them.
#include "bind/query/internal.h"

static bool evaluate_query(Binder *b, const Expr *e, Value *out) {
    Rel *row = rel_one_row(b->maker);
    Exprs values = EXPRS(b->arena, e);
    attach_subqueries(b, values, &row);
    Tuples fetched = {0};
    TRY(fetch_rows(b, rel_project(b->maker, row, values, (Fields){0}), &fetched));
    *out = fetched.items[0].items[0];
    return true;
}

bool evaluate(Binder *b, const Expr *e, Value *out) {
    TRY(refuse_aggregate(b, e, "a constant"));
    if (e->kind == EXPR_CONSTANT) {
        *out = e->value;
        return true;
    }
    if (e->has_subquery) return evaluate_query(b, e, out);
    Evaluator *evaluator = b->environment->evaluator;
    return diag_at(b->diag, e->pos,
                   evaluator->evaluate(evaluator, b->arena, EXPRS(b->arena, e), out, b->diag));
}

// A constant that fails stays as it is: the failure counts only if a row reaches it.
static const Expr *fold_constant(void *context, const Expr *e) {
    Binder *b = context;
    if (!expr_is_foldable(e)) return NULL;
    Value value;
    return e->kind != EXPR_CONSTANT && evaluate(b, e, &value)
               ? expr_constant(b->arena, value, e->pos)
               : e;
}

// An operator that uses its operand twice doubles an expression each time it is nested.
enum { LARGEST_EXPRESSION = 200000 };

typedef bool Typing(Typer *t, const Node *node, const Expr **out);

// Outside any scope the caller wants a constant, and computes it whole.
static bool bind_with(Binder *b, Typing *typing, const Scope *scope, const Node *node,
                      const Expr **out) {
    const Scope *around = b->scope;
    b->scope = scope;
    bool ok = diag_at(b->diag, node->pos, typing(&b->typer, node, out));
    b->scope = around;
    if (ok && (*out)->size > LARGEST_EXPRESSION) {
        diag_set(b->diag, E_LIMIT, node->pos, "this expression expands to more than %d operations",
                 LARGEST_EXPRESSION);
        diag_hint(b->diag, "Compute a part of it in an earlier rowset or a derived table.");
        return false;
    }
    if (ok && scope)
        *out = pass_outer_aggregates(b, expr_rewrite(b->arena, *out, fold_constant, b));
    return ok;
}

bool bind_deferred_value(Binder *b, const Scope *scope, const Node *node, const Expr **out) {
    return bind_with(b, b->language->value, scope, node, out);
}

bool bind_deferred_condition(Binder *b, const Scope *scope, const Node *node, const Expr **out) {
    return bind_with(b, b->language->condition, scope, node, out);
}

bool refuse_window(Binder *b, const Expr *e) {
    if (!e->has_window) return true;
    diag_set(b->diag, E_MISPLACED_WINDOW, e->pos,
             "a window function can stand only in the select list or in ORDER BY");
    diag_hint(b->diag, "Compute it in a derived table, and use its column here.");
    return false;
}

static bool refuse_deferred(Binder *b, const Expr *e, Pos pos) {
    return refuse_window(b, e) && (!e->has_subquery || FAIL(b->diag, E_MISPLACED_SUBQUERY, pos,
                                                            "a subquery cannot stand here"));
}

bool bind_value(Binder *b, const Scope *scope, const Node *node, const Expr **out) {
    return bind_deferred_value(b, scope, node, out) && refuse_deferred(b, *out, node->pos);
}

bool bind_condition(Binder *b, const Scope *scope, const Node *node, const Expr **out) {
    return bind_deferred_condition(b, scope, node, out) && refuse_deferred(b, *out, node->pos);
}

bool refuse_aggregate(Binder *b, const Expr *e, const char *clause) {
    if (!e->has_aggregate) return refuse_window(b, e);
    diag_set(b->diag, E_INVALID, e->pos, "an aggregate cannot stand in %s", clause);
    diag_hint(b->diag, "Aggregates go in the select list or in HAVING.");
    return diag_number(b->diag, 147);
}

bool bind_assign(Binder *b, const Expr *e, Type to, Pos pos, const Expr **out) {
    return diag_at(b->diag, pos, b->language->assign(&b->typer, e, to, pos, out));
}

bool bind_constant(Binder *b, const Node *node, Type type, Value *out) {
    const Expr *e;
    TRY(bind_deferred_value(b, NULL, node, &e));
    if (type.kind != TYPE_NULL) TRY(bind_assign(b, e, type, node->pos, &e));
    return evaluate(b, e, out);
}
