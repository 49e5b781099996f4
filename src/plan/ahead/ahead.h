// Small queries that run ahead of a job, whose answers let it be planned better. One that fails
// changes nothing: the job then fails in the same way, or finds that it need not.
#pragma once

#include "plan/passes.h"

// Of a node and all below it.
typedef struct {
    Rel *consumer;     // Null unless it has just one, which is a node.
    double rows;       // Of the tables that it reads; infinite unless it is repeatable.
    bool shares;       // Some part has several consumers.
    bool has_effects;  // Computing it once more would show, other than by warnings.
    bool is_long;      // A query has shown it.
    Rel *copy;
} Traits;

typedef struct {
    Job *job;
    RelMaker *maker;
    const Environment *environment;
    Rels nodes;
    Traits *traits;  // By node number.
    bool has_demands;
} Lookahead;

// Of a node that was there when the pass began.
Traits *traits_of(const Lookahead *l, const Rel *rel);
// Whether it reads only tables, and computing it once more has no effect.
bool is_repeatable(const Lookahead *l, const Rel *rel);
bool has_one_row_at_most(const Rel *rel);
// Whether the tables below a join have so many pairs of rows that another query costs little.
bool may_have_many_pairs(const Lookahead *l, const Rel *join);
// Whether each row of a join's inputs has many others to be tried with. It runs queries.
bool has_long_sides(Lookahead *l, const Rel *join);
// `rows`, which stands for `rel`, less those that tests which cannot fail show not to matter.
Rel *wanted_rows(Lookahead *l, const Rel *rel, Rel *rows);
// The filters that every row of an inner join must pass, and in which its fields are unchanged.
Rels filters_above(const Lookahead *l, const Rel *join);
// Of both inputs, even for a semijoin.
Fields pair_fields(Arena *arena, const Rel *join);
// The conjuncts of a join's condition, and of those filters.
Exprs join_tests(const Lookahead *l, const Rel *join);
// Whether the engine will find a key to match a join's rows by.
bool is_keyed(const Lookahead *l, const Rel *join);

// A tree for a query of its own.
Rel *copy_for_query(const Lookahead *l, const Rel *rel);
MUST_USE bool run_ahead(const Lookahead *l, Rel *query, Tuples *out);
// Makes the node a projection, so that its consumers need not change.
void become_projection(const Lookahead *l, Rel *rel, Rel *input, Exprs exprs);

// The passes, each of which is shown every join.
void compute_lone_row(Lookahead *l, Rel *join);
void prove_join_keys(Lookahead *l, Rel *join);
void split_alternatives(Lookahead *l, Rel *join);
