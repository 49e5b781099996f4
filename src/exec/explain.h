// Describes plans in place of running them.
#pragma once

#include "exec/internal.h"

// Of whole scripts, which share one transaction that never commits.
struct Explanation {
    json_t *written;   // A set of tables.
    bool lacks_rows;   // The running statement has failed only for want of a query's rows.
    bool has_guesses;  // Some variable is null only for that reason.
    int doubts;        // Conditions around the running statement that only a run can decide.
};

static inline bool explanation_lacks_rows(const Connection *c) {
    return c->explanation && c->explanation->lacks_rows;
}

// Whether an explained job has written to the table, so that its log does not tell its rows.
bool explanation_has_written(const Connection *c, const Table *table);

// Adds the plan to the job's record. Fails if the script wants its rows as values.
MUST_USE bool explain_plan(Work *work, const Job *job, const Plan *plan, Diag *diag);
// For EXPLAIN: gives a result set with a row for each line of the job's tree.
MUST_USE bool explain_job(Work *work, Job *job, Diag *diag);
