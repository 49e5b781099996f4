// Jobs that drive the catalog directly. Their tables have the columns (part int, n int) and are
// partitioned by `part`; a data file's size stands for its rows. One named t has an IDENTITY, and
// one named r has no such partitions.
#pragma once

#include "catalog/definition.h"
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
    Arena *connection;  // Outlives `arena`, which holds the transaction.
    CatalogCache *cache;
    TempTables *temp_tables;
    int64_t reserved;  // The first step of the last reservation.
} TrialJob;

// "/m" is mounted. The job's `faults` may be armed before it begins.
TrialJob *trial_open(Sandbox *box);
void trial_close(TrialJob *job);
// Rolls back the job's last transaction, if that is open.
MUST_USE bool trial_begin(TrialJob *job);

// Runs steps, separated by blanks, up to the first failure. A name is database[.schema[.table]].
//   +NAME  creates    -NAME  drops    ?NAME[/PART]  reads    !NAME[/PART]  truncates
//   NAME/PART=SIZE  inserts a file    @NAME/PART  declares a partition    /PATH=TEXT  outputs
//   *NAME=TEXT  defines or replaces a view    ~NAME  drops it    >NAME=OTHER  renames a table
//   &NAME/PART  removes files    %NAME/PART=ROWS  masks them    ^NAME/PART=OTHER  moves them
//   #NAME=COUNT  reserves IDENTITY steps    |NAME=VALUE  makes that the only range boundary
//   ;  settles    <  undoes the statement    $  says that the job only rearranges rows
MUST_USE bool trial_steps(TrialJob *job, const char *steps);
MUST_USE bool trial_commit(TrialJob *job);
// A whole job that must succeed.
void trial_run(Sandbox *box, const char *steps);

// What the job sees, as in "master.dbo{t[1 2](1=10)}": partitions, then files. A masked
// file is as in "1=10-3", and a view as in "v:text". Empty on failure.
const char *trial_view(TrialJob *job);
const char *trial_temp_view(TrialJob *job);
// What a new job sees.
const char *trial_lake(Sandbox *box);
