// What the files of `exec` share.
#pragma once

#include "engine/engine.h"
#include "exec/connection.h"

struct Connection {
    Arena *arena;
    Runtime *runtime;
    ConnectionOptions options;
    Store *store;
    Engine *engine;
    ObjectName place;  // As T-SQL's USE left it; empty before the first job.
    Session session;
    Record record;
};

// Runs each pipeline, and notes what it did in `job`. What the commit needs lives in `arena`.
MUST_USE bool run_plan(Connection *c, Arena *arena, const Plan *plan, JobRecord *job, Diag *diag);

// Whether the pipeline's writes take columns of one source as they are.
bool only_copies(const Pipeline *pipeline);
MUST_USE bool run_copy(Arena *arena, Runtime *runtime, const Pipeline *pipeline,
                       Endpoints endpoints, Diag *diag);
