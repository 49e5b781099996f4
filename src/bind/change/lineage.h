// Follows a query's rows down to the table whose rows they are.
#pragma once

#include "bind/rel.h"

// Nodes from the top down to a scan. Each of the others has the input that the next is.
typedef struct {
    const Rel *rel;
    size_t input;
} LineageStep;
typedef LIST(LineageStep) Lineage;
typedef LIST(Lineage) Lineages;

// One for each table that keeps its rows apart in `*source`, the node that makes the field `id`.
Lineages find_lineages(Arena *arena, const Rel *top, int id, const Rel **source);
const Table *lineage_table(Lineage lineage);
// The place in the table of the column that a field of the top node only renames, or -1.
int lineage_place(Lineage lineage, int id);
// Copies the nodes so that the top one has more fields: the table's columns, and the row's id.
Exprs expose_lineage(RelMaker *m, Lineage lineage, Rel **top);

// The inputs of which each row of the node has one row, at most. They come first.
size_t row_keeping_inputs(const Rel *rel);
// The node over an `input` that has the `added` fields too, which it passes on. An outer join makes
// them nullable.
Rel *pass_fields(RelMaker *m, LineageStep step, Rel *input, Fields added);
