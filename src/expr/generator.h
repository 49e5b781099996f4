// Built-in table functions. A kernel packs all the rows of one call into one value, a list, and
// each column is then an expression of that list and of a row's place in it.
#pragma once

#include "expr/expr.h"

#define LIST_TYPE NULLABLE(PACKED)

typedef struct Generator {
    const Expr *list, *place;  // Columns that `bind` provides. Places count from 0.
    const Expr *source;        // What gives the list. Null if there is no such function.
    Strs names;
    Exprs values;
} Generator;

// A list under construction: strings or nulls, row after row.
typedef struct {
    Builder text, ends;
} ListBuilder;

ListBuilder list_builder(Arena *arena);
void list_add(ListBuilder *list, Str text);
void list_add_null(ListBuilder *list);
// Makes it the result for `row`, and empties it.
MUST_USE bool list_finish(ListBuilder *list, size_t width, Call *call, size_t row);

// The number of rows in the generator's list; null for a null list.
const Expr *generator_count(Arena *arena, const Generator *g);
// One of the strings of the current row.
const Expr *generator_cell(Arena *arena, const Generator *g, size_t column, Type type);
