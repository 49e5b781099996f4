// Runs a plan as fragments: some in this process, which alone commits, and the rest on Spark.
#pragma once

#include "cluster/cluster.h"
#include "exec/internal.h"
#include "spark/program.h"

// Fills `measures` as a run on one machine would.
MUST_USE bool run_on_spark(Work *work, const Job *job, Measures *measures, Diag *diag);

// The rest is for the files of this folder.
typedef struct {
    Work *work;
    Arena *arena;  // For what the commit does not need.
    Measures *measures;
    Sizing sizing;
    Fragments fragments;
    WireEnd *end;
    Assignment lake;  // What all assignments have in common.
    Strs warnings;    // Those that have been given.
} Coordinator;

// tasks.c
MUST_USE bool assign_task(const Coordinator *c, Wave *wave, Assignment assignment, Diag *diag);
MUST_USE bool run_waves(const Coordinator *c, Waves waves, Collector *collector, Diag *diag);
// Has vertices find where a scan's large files can be cut.
Prober *prober_for(const Coordinator *c, const Rel *scan);

// graph.c: has Spark run the waves of an odd phase, and takes their reports.
MUST_USE bool run_graph(Coordinator *c, int phase, Diag *diag);
// Moves the progress on, with these many more vertices done than those of finished fragments.
void tell_progress(const Coordinator *c, int vertices_done);
