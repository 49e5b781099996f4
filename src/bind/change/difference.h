// The rows that changed between a table's files that have gone and those that have come. So it does
// not matter which statement, or which engine, changed them.
#pragma once

#include "bind/binder.h"

typedef struct {
    Rel *rows;              // One for each that went or came. Equal rows on both sides cancel out.
    Exprs values;           // The table's columns.
    const Expr *is_new;     // Otherwise it went.
    const Expr *is_update;  // Its key lost one row and gained one.
} Difference;

typedef enum { KEYS_EXACT, KEYS_COLLATED } KeyMatch;

// `key` holds the places of its columns, and may be empty. Whole rows are compared exactly.
Difference bind_difference(Binder *b, Rel *gone, Rel *came, Ints key, KeyMatch match);
