// Built-in table functions. A kernel packs all the rows of one call into one sequence, its list,
// and each column is then an expression of that list and of a row's place in it. DuckDB copies a
// value once for each batch of the rows that are made from it, so a long list is cut into pieces.
#pragma once

#include "expr/packed.h"

typedef struct Generator {
    // Columns that `bind` provides: a piece of the list, its number and a place in it, both from 0.
    const Expr *list, *piece, *place;
    const Expr *source;  // What gives the whole list. Null if there is no such function.
    size_t width;        // Elements for each row; 0 means 1.
    // If there are none, each element is a row: its fields if it is a record, or else itself.
    Strs names;
    Exprs values;
} Generator;

// The type that `list` has while the function is typed.
static inline Type string_list_type(void) {
    return sequence_type(SHAPE_SEQUENCE, NULLABLE(STRING));
}
// How many pieces `whole` has: at least one.
const Expr *generator_piece_count(Arena *arena, const Generator *g, const Expr *whole);
// The one that `number` names.
const Expr *generator_piece(Arena *arena, const Generator *g, const Expr *whole,
                            const Expr *number);
// The current row's number in the whole list, from 1.
const Expr *generator_ordinal(Arena *arena, const Generator *g);
// The number of rows in the current piece; null for a null list.
const Expr *generator_count(Arena *arena, const Generator *g);
// One of the strings of the current row.
const Expr *generator_cell(Arena *arena, const Generator *g, size_t column, Type type);
