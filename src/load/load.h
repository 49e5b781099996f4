// load: LOAD INTO, as ordinary plans that end in the changer which MERGE uses. README.md works an
// example through.
#pragma once

#include "bind/bind.h"

// What the planner makes of a query.
typedef struct {
    double rows;       // A rough guess.
    const bool *live;  // For each field of the scan that was asked about, whether it is used.
} Forecast;

// Runs a load's jobs, all in the environment's transaction.
typedef struct LoadHost LoadHost;
struct LoadHost {
    Arena *arena;
    Environment *environment;
    // Runs the job and settles the transaction. `*rows` are those that its writes counted.
    bool (*run)(LoadHost *host, Job *job, int64_t *rows, Diag *diag);
    // Plans a job of one write, which uses its nodes up. `scan` may be null.
    Forecast (*forecast)(LoadHost *host, Job *job, const Rel *scan);
    bool only_plans;  // For EXPLAIN: `run` gets one job, with the writes of all, and must not run
                      // it.
};

typedef enum { INSERTED, UPDATED, DELETED, UNCHANGED, PARKED, DROPPED, OUTCOMES } Outcome;
typedef struct {
    int64_t of[OUTCOMES];
} LoadCounts;

MUST_USE bool load_run(LoadHost *host, const Statement *s, LoadCounts *out, Diag *diag);
// The statement's result set.
Job load_result(Arena *arena, const LoadCounts *counts);

// Comes before TRUNCATE TABLE, and clears what a load keeps beside the table.
MUST_USE bool load_forget(LoadHost *host, const Statement *s, Diag *diag);

// Whether only loads know of the table, which the job's record then leaves out.
bool table_is_hidden(const Table *table);
