// Computes expressions with their kernels alone, where a query for DuckDB would cost more than the
// work or cannot be run: variables, lists of values, and the bodies of users' functions and
// lambdas.
#pragma once

#include "expr/expr.h"

// The rows to compute: some of those in `columns`, which have the ids in `ids`.
typedef struct {
    Ints ids;
    const Vector *columns;
    Ints picked;  // At most BATCH_ROWS.
} PickedRows;

// set_column(column, value) changes the column for the rows that reach it, and gives true.
extern const Function set_column;
// Gives the column a value for each picked row.
void rows_assign(PickedRows rows, int column, const Vector *values);

// Whether every call in it has a kernel or only widens.
bool expr_is_computable(const Expr *e);
// `*out` has one value for each picked row. It lives in `arena`, and may borrow the columns' text.
MUST_USE bool expr_compute(Arena *arena, const Expr *e, PickedRows rows, Vector *out, Diag *diag);
// For an expression with no column.
MUST_USE bool expr_compute_value(Arena *arena, const Expr *e, Value *out, Diag *diag);

// Refuses nulls where the call's function does, passes the others on to the result, whose rows
// arrive valid, and runs the kernel.
MUST_USE bool call_run(Call *call);

Vector vector_pick(Arena *arena, const Vector *v, Ints rows);  // Text stays borrowed.

// The `keep_text` of a call whose result lives in the call's own arena.
void call_keep_in_arena(Call *call, size_t row, Str text);

// Copies the value into the result.
void call_set_value(Call *call, size_t row, Value value);

// Copies the value's text into `storage`, over what that held, which it may be a part of.
Value value_keep(Builder *storage, Value value);
