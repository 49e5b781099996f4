// Binds queries. README.md explains how subqueries become joins.
#pragma once

#include "bind/binder.h"

// query.c
// Names that the query lacks are looked for in `b->scope`.
MUST_USE bool bind_query(Binder *b, const Query *query, Rel **out);
// Converts each row to `targets`.
MUST_USE bool bind_values_as(Binder *b, const Query *query, Columns targets, Rel **out);
// Gives the rowset ids of its own, and the aliases as names if there are any.
MUST_USE bool bind_aliases(Binder *b, Names aliases, Pos pos, Rel **rel);

// common.c: adds them to `b->variables`, which the caller cuts back.
MUST_USE bool bind_common_tables(Binder *b, CommonTables with);

// select.c
MUST_USE bool bind_select(Binder *b, const Query *query, Rel **out);
// Sorts a finished query by its own columns.
MUST_USE bool bind_ordering(Binder *b, const Ordering *ordering, Rel **rel);

// from.c: with no items there is one row.
MUST_USE bool bind_from(Binder *b, FromItems items, Scope *scope, Rel **out);

// join.c: `on` may be null.
Rel *join_on(Binder *b, JoinKind kind, Rel *left, Rel *right, const Expr *on);
// The same, with a condition that may hold subqueries.
MUST_USE bool bind_join(Binder *b, JoinKind kind, const Scope *scope, const Node *node, Rel *left,
                        Rel *right, Rel **out);
// If the test can be a key of their join, which of its operands is the left's; else -1.
int key_side(const Expr *test, const Rel *left, const Rel *right);
// For `a = b OR (a IS NULL AND b IS NULL)`, one comparison that is true for the same rows.
const Expr *as_equality(Arena *arena, const Expr *test);
// Of an equality, given the left input's operand first.
JoinKey join_key(const Expr *equality, const Expr *left, const Expr *right);

// where.c: keeps the rows for which the condition is true. It may hold subqueries.
MUST_USE bool bind_where(Binder *b, const Scope *scope, const Node *node, Rel **rel);

// attach.c: types a value, or a condition, for each row of `*rel`. Its subqueries add fields to
// `*rel`.
MUST_USE bool bind_row_value(Binder *b, const Scope *scope, const Node *node, Rel **rel,
                             const Expr **out);
MUST_USE bool bind_row_condition(Binder *b, const Scope *scope, const Node *node, Rel **rel,
                                 const Expr **out);
// Joins the subqueries of `exprs` to `*rel`, and rewrites `exprs` to read their results.
void attach_subqueries(Binder *b, Exprs exprs, Rel **rel);

// group.c: groups `*rel` by `keys`, and rewrites `uses` to read the groups.
MUST_USE bool bind_grouping(Binder *b, const Scope *scope, Exprs keys, Exprs uses, Rel **rel);
MUST_USE bool bind_distinct(Binder *b, Rel **rel);

// set.c
MUST_USE bool bind_set(Binder *b, const Query *query, Rel **out);

// subquery.c: `Typer.relational`
MUST_USE bool bind_relational(Typer *t, const Node *node, const Expr **out);
