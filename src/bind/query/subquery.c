// Binds the expressions that need more than one row: subqueries and windows.
#include "bind/query/query.h"
#include "syntax/lexer.h"

bool bind_where(Binder *b, const Scope *scope, const Node *node, Rel **rel) {
    const Expr *condition;
    TRY(bind_row_condition(b, scope, node, rel, &condition) &&
        refuse_aggregate(b, condition, "WHERE"));
    *rel = rel_filter(b->maker, *rel, condition);
    return true;
}

bool bind_row_value(Binder *b, const Scope *scope, const Node *node, Rel **, const Expr **out) {
    return bind_value(b, scope, node, out);
}

bool bind_row_condition(Binder *b, const Scope *scope, const Node *node, Rel **, const Expr **out) {
    return bind_condition(b, scope, node, out);
}

bool bind_relational(Typer *t, const Node *node, const Expr **) {
    return fail_unsupported(t->diag, node->pos, "subqueries and windows");
}
