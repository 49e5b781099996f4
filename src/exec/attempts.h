// Runs a job again when it loses a conflict, as long as no one can tell.
#pragma once

#include "exec/internal.h"

// Binds and runs what lies between `work_begin` and `work_end`. It may be called several times, and
// sets `*repeatable` to false before it does anything that the end of its transaction cannot undo.
typedef bool Attempt(Work *work, void *context, bool *repeatable, Diag *diag);

// One job with a catalog, from `work_begin` to `work_end`. Inside a transaction it runs once.
// `*last` is the last attempt, whose arena is closed.
MUST_USE bool work_attempt(Connection *c, Dialect dialect, Pos pos, Attempt *attempt, void *context,
                           Work *last, Diag *diag);
// The attempt for a `Statements *` that are bound as one job.
Attempt attempt_statements;
