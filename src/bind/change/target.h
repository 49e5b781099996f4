// The table behind what a statement changes, which may be an alias, a view or a common table.
#pragma once

#include "bind/change/change.h"

typedef struct {
    Name name;
    Scope scope;  // Its columns as the statement sees them,
    Ints places;  // and their places in the table; -1 for one that is computed.
    const Table *table;
    const Expr *row_id;  // Null where an outer join finds no row.
    Exprs old_values;    // One for each of the table's columns.
} Target;

// The items of an UPDATE's or DELETE's FROM, with the target among them. `*item` is the target's.
MUST_USE bool bind_target_item(Binder *b, const Change *change, FromItems *items,
                               const FromItem **item);
// Finds the table, and adds the id and the values of its rows to `*rel`. `item` is one of those
// that gave `scope` and `*rel`.
MUST_USE bool bind_target(Binder *b, const Change *change, const FromItem *item, const Scope *scope,
                          Rel **rel, Target *out);
// The place in the table of one of the target's columns.
MUST_USE bool bind_target_column(Binder *b, const Target *target, Name name, int *out);
