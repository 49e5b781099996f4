// Built-in table functions. A kernel packs all the rows of one call into one sequence, its list,
// and each column is then an expression of that list and of a row's place in it.
#pragma once

#include "expr/packed.h"

typedef struct Generator {
    const Expr *list, *place;  // Columns that `bind` provides. Places count from 0.
    const Expr *source;        // What gives the list. Null if there is no such function.
    size_t width;              // Elements for each row; 0 means 1.
    // If there are none, each element is a row: its fields if it is a record, or else itself.
    Strs names;
    Exprs values;
} Generator;

// The type that `list` has while the function is typed.
static inline Type string_list_type(void) {
    return sequence_type(SHAPE_SEQUENCE, NULLABLE(STRING));
}
// The number of rows in the generator's list; null for a null list.
const Expr *generator_count(Arena *arena, const Generator *g);
// One of the strings of the current row.
const Expr *generator_cell(Arena *arena, const Generator *g, size_t column, Type type);
