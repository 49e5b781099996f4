// The planner's passes, in the order that they run.
#pragma once

#include "plan/plan.h"

typedef LIST(Tap) Taps;

// Whether it is a filter or a projection that has one consumer.
bool is_streamed(const Rel *rel);
// Rewrites the expressions, which may be null, to read the projection's input. False if one then
// varies or is too large, and so must not be computed more than once.
MUST_USE bool inline_project(Arena *arena, Exprs exprs, const Rel *project);

// Rewrites a union of several joins of the same two inputs to use one full outer join.
void merge_joins(RelMaker *m, Rel *rel);

Tap tap_for(Arena *arena, const Write *write);
// Joins the taps that are all the consumers of one node. False if there were none.
bool gather_taps(Arena *arena, Taps *taps, size_t node_count);

// Adds a consumer's condition, or null if it takes every row.
void give_demand(Arena *arena, const Rel *input, const Expr *demand);
// Gives the node's inputs its demands. Its consumers have given it theirs.
void pass_demands(Arena *arena, const Rel *rel);
// A condition that every row which matters meets; null if all rows matter.
const Expr *demand_of(Arena *arena, const Rel *rel);

// Marks the fields of `input` that `e` uses, or that the node's live fields need.
void keep_live(const Rel *input, const Expr *e);
void pass_live(const Rel *rel);

void eliminate(Arena *arena, Rel *scan, Transaction *transaction, Evaluator *evaluator);

// Notes how the node's rows are placed, and the exchanges it needs. Its inputs are done.
void place_rows(Arena *arena, Rel *rel);

// Groups the taps, and the `nodes` that they need, into pipelines.
Plan cut_pipelines(Arena *arena, Taps taps, Rels nodes);
