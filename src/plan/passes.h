// The planner's passes, in the order that they run.
#pragma once

#include "plan/plan.h"

typedef LIST(Tap) Taps;

// Gives the node its notes, unless it has them.
Notes *notes_of(Arena *arena, Rel *rel);

// Those that its writes need, inputs first, with their numbers and consumers noted.
Rels job_nodes(Job *job);

// Rewrites a union of several joins of the same two inputs to use one full outer join.
void merge_joins(RelMaker *m, Rel *rel);

// Rewrites the tests of a monotone function of a time as ranges of that time.
void find_time_ranges(Arena *arena, Rel *filter);

// Runs the next two for each of `nodes`.
void follow_needs(const Job *job, Rels nodes);
// These go from consumers to inputs: each gives the node's inputs its demands, or marks the
// fields that its own live fields need.
void pass_demands(Arena *arena, const Rel *rel);
void pass_live(const Rel *rel);
void mark_live_columns(Rel *rel, const Expr *e);
// What `e` implies about `fields` alone; null for nothing.
const Expr *implied_demand(Arena *arena, const Expr *e, Fields fields);
// A condition that every row which matters meets; null if all rows matter.
const Expr *demand_of(Arena *arena, const Rel *rel);

// These go from inputs to consumers. `place_rows` also notes the node's exchanges.
void eliminate(Arena *arena, Rel *scan, Transaction *transaction, Evaluator *evaluator);
void eliminate_files(Arena *arena, Rel *scan, Evaluator *evaluator);
void note_few_spellings(Rel *group, Store *store);
void keep_extreme_files(Arena *arena, const Rel *group);
void place_rows(Arena *arena, Rel *rel);

// Cuts tarn's own joins off from their inputs, and adds a tap for each input.
void split_own_joins(Arena *arena, Rels nodes, Taps *taps);

Tap tap_for(Arena *arena, const Write *write);
// Joins the taps that are all the consumers of one node. False if there were none.
bool gather_taps(Arena *arena, Taps *taps, size_t node_count);
// Whether it is a filter or a projection that has one consumer.
bool is_streamed(const Rel *rel);
// Rewrites the expressions, which may be null, to read the projection's input. False if one then
// varies or is too large, and so must not be computed more than once.
MUST_USE bool inline_project(Arena *arena, Exprs exprs, const Rel *project);

// Gives connected nodes one `group`. Nothing connects tarn's own join to its inputs.
void group_nodes(Rels nodes);
// Groups the taps, and the `nodes` that they need, into pipelines.
Plan cut_pipelines(Arena *arena, Taps taps, Rels nodes);
