// Types expressions through the language, and computes what is constant in them.
#include "bind/binder.h"

bool evaluate(Binder *b, const Expr *e, Value *out) {
    TRY(refuse_aggregate(b, e, "a constant"));
    if (e->kind == EXPR_CONSTANT) {
        *out = e->value;
        return true;
    }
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
    b->scope = scope;
    bool ok = diag_at(b->diag, node->pos, typing(&b->typer, node, out));
    b->scope = NULL;
    if (ok && (*out)->size > LARGEST_EXPRESSION) {
        diag_set(b->diag, E_LIMIT, node->pos, "this expression expands to more than %d operations",
                 LARGEST_EXPRESSION);
        diag_hint(b->diag, "Compute a part of it in an earlier rowset or a derived table.");
        return false;
    }
    if (ok && scope) *out = expr_rewrite(b->arena, *out, fold_constant, b);
    return ok;
}

bool bind_value(Binder *b, const Scope *scope, const Node *node, const Expr **out) {
    return bind_with(b, b->language->value, scope, node, out);
}

bool bind_condition(Binder *b, const Scope *scope, const Node *node, const Expr **out) {
    return bind_with(b, b->language->condition, scope, node, out);
}

bool refuse_aggregate(Binder *b, const Expr *e, const char *clause) {
    if (!e->has_aggregate) return true;
    diag_set(b->diag, E_INVALID, e->pos, "an aggregate cannot stand in %s", clause);
    diag_hint(b->diag, "Aggregates go in the select list or in HAVING.");
    return false;
}

bool bind_assign(Binder *b, const Expr *e, Type to, Pos pos, const Expr **out) {
    return diag_at(b->diag, pos, b->language->assign(&b->typer, e, to, pos, out));
}

bool bind_constant(Binder *b, const Node *node, Type type, Value *out) {
    const Expr *e;
    TRY(bind_value(b, NULL, node, &e));
    if (type.kind != TYPE_NULL) TRY(bind_assign(b, e, type, node->pos, &e));
    return evaluate(b, e, out);
}
