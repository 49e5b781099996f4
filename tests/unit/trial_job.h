// Jobs that drive the catalog directly. Their tables have the columns (part int, n int) and are
// partitioned by `part`; a data file's size stands for its rows.
#pragma once

#include "catalog/catalog.h"
#include "fault_backend.h"
#include "sandbox.h"

typedef struct {
    Sandbox *box;
    Arena *arena;
    Diag *diag;
    Runtime runtime;
    FaultBackend faults;
    Store *store;
    Transaction *transaction;
} TrialJob;

// "/m" is mounted. The job's `faults` may be armed before it begins.
TrialJob *trial_open(Sandbox *box);
void trial_close(TrialJob *job);
MUST_USE bool trial_begin(TrialJob *job);

// Runs steps, separated by blanks, up to the first failure. A name is database[.schema[.table]].
//   +NAME  creates    -NAME  drops    ?NAME[/PART]  reads    !NAME[/PART]  truncates
//   NAME/PART=SIZE  inserts a file    @NAME/PART  declares a partition    /PATH=TEXT  outputs
MUST_USE bool trial_steps(TrialJob *job, const char *steps);
MUST_USE bool trial_commit(TrialJob *job);
// A whole job that must succeed.
void trial_run(Sandbox *box, const char *steps);

// What the job sees, as in "master.dbo{t[1 2](1=10)}": partitions, then files. Empty on failure.
const char *trial_view(TrialJob *job);
// What a new job sees.
const char *trial_lake(Sandbox *box);
