// Binds queries.
#pragma once

#include "bind/binder.h"

MUST_USE bool bind_query(Binder *b, const Query *query, Rel **out);
// Adds them to `b->variables`, which the caller cuts back.
MUST_USE bool bind_common_tables(Binder *b, CommonTables with);
// Converts each row to `targets`.
MUST_USE bool bind_values_as(Binder *b, const Query *query, Columns targets, Rel **out);
MUST_USE bool bind_aliases(Binder *b, Names aliases, Pos pos, Rel **rel);
MUST_USE bool bind_select(Binder *b, const Query *query, Rel **out);
// Sorts a finished query by its own columns.
MUST_USE bool bind_ordering(Binder *b, const Ordering *ordering, Rel **rel);
// With no items there is one row.
MUST_USE bool bind_from(Binder *b, FromItems items, Scope *scope, Rel **out);
// Keeps the rows for which the condition is true. It may hold subqueries.
MUST_USE bool bind_where(Binder *b, const Scope *scope, const Node *node, Rel **rel);
// Types a value, or a condition, for each row of `*rel`. Its subqueries add fields to `*rel`.
MUST_USE bool bind_row_value(Binder *b, const Scope *scope, const Node *node, Rel **rel,
                             const Expr **out);
MUST_USE bool bind_row_condition(Binder *b, const Scope *scope, const Node *node, Rel **rel,
                                 const Expr **out);
// `on` may be null.
Rel *join_on(Binder *b, JoinKind kind, Rel *left, Rel *right, const Expr *on);
// Groups `*rel` by `keys`, and rewrites `uses` to read the groups.
MUST_USE bool bind_grouping(Binder *b, const Scope *scope, Exprs keys, Exprs uses, Rel **rel);
MUST_USE bool bind_distinct(Binder *b, Rel **rel);
MUST_USE bool bind_set(Binder *b, const Query *query, Rel **out);
// `Typer.relational`
MUST_USE bool bind_relational(Typer *t, const Node *node, const Expr **out);
