// Binds UPDATE, DELETE and MERGE, and gives other statements the same way to change a table's rows.
#pragma once

#include "bind/tables/tables.h"

BindStatement bind_change;

// Each of `rows` deletes an old row, inserts a new one, or does both to update it.
typedef struct {
    Rel *rows;
    const Expr *old_row;      // An id from a numbered scan of the same Table, or null.
    const Expr *has_new_row;  // Never null.
    // One for each of the table's columns, as it is stored; none if no row is new. An update uses
    // only those of the `updated` columns, and keeps the others' `old_values`.
    Exprs values, old_values;
    Ints updated;
    bool repeats_fail;  // Otherwise only one change of an old row counts.
} RowChanges;

// A job changes a table once at most.
MUST_USE bool add_changes(Binder *b, const Table *table, RowChanges changes, Pos pos);
