// What UPDATE, DELETE and MERGE share: TOP, and the row that a clause leaves in the table.
#pragma once

#include "bind/change/target.h"

// `*out` has a value for each of the table's columns, or none for a DELETE. The columns that it
// sets join `changes->updated`, and its subqueries add fields to `changes->rows`.
MUST_USE bool bind_clause_row(Binder *b, const Target *target, const ChangeClause *clause,
                              const Scope *scope, RowChanges *changes, Exprs *out);
// Keeps the rows that TOP asks for, under the ids that they have.
MUST_USE bool bind_change_top(Binder *b, const Change *change, Rel **rel);

static inline const Expr *is_present(Binder *b, const Expr *e) {
    return expr_not(b->arena, expr_is_null(b->arena, e));
}
