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
    Record record;
};

// Opens the pipeline's files and writers, runs it, and notes what it did in `job`.
MUST_USE bool run_pipeline(Connection *c, Arena *arena, const Pipeline *pipeline, JobRecord *job,
                           Diag *diag);
