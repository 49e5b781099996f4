// The planner's passes, in the order that they run.
#pragma once

#include "plan/plan.h"

// Rewrites a union of several joins of the same two inputs to use one full outer join.
void merge_joins(RelMaker *m, Rel *rel);

// Gives the node's inputs its demands. Its consumers have given it theirs.
void pass_demands(Arena *arena, const Rel *rel);
// A condition that every row which matters meets; null if all rows matter.
const Expr *demand_of(Arena *arena, const Rel *rel);

// Marks the fields of `input` that the expressions use, or that the node's live fields need.
void keep_live(const Rel *input, Exprs uses);
void pass_live(const Rel *rel);

void eliminate(Arena *arena, Rel *scan, Transaction *transaction, Evaluator *evaluator);

// Notes how the node's rows are placed, and the exchanges it needs. Its inputs are done.
void place_rows(Arena *arena, Rel *rel);

typedef LIST(Tap) Taps;
// Groups the taps, and the `nodes` that they need, into pipelines.
Plan cut_pipelines(Arena *arena, Taps taps, Rels nodes);
