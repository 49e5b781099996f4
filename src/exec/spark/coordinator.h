// Runs a plan as fragments: some in this process, which alone commits, and the rest on Spark.
#pragma once

#include "exec/internal.h"
#include "spark/program.h"

// Fills `measures` as a run on one machine would.
MUST_USE bool run_on_spark(Work *work, const Job *job, Measures *measures, Diag *diag);

// The rest is for the files of this folder.
typedef struct {
    Work *work;
    Arena *arena;  // For what the commit does not need.
    Measures *measures;
    Fragments fragments;
    WireEnd *end;
    Strs warnings;  // Those that have been given.
} Coordinator;

// graph.c: has Spark run the waves of an odd phase, and takes their reports.
MUST_USE bool run_graph(Coordinator *c, int phase, Diag *diag);
// Moves the progress on, with these many more vertices done than those of finished fragments.
void tell_progress(const Coordinator *c, int vertices_done);
