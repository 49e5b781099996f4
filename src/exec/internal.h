// What the files of `exec` share.
#pragma once

#include "engine/engine.h"
#include "exec/compaction.h"
#include "exec/connection.h"

struct Connection {
    Evaluator evaluator;  // First, so that its callback can find the connection.
    Arena *arena;
    Runtime *runtime;
    ConnectionOptions options;
    Store *store;
    Engine *engine;
    CatalogCache *cache;
    Compaction *compaction;
    Record record;
    Arena *failure_arena;  // Holds the script line of the latest failure.

    // The rest is T-SQL's.
    Settings scripting_variables;
    ObjectName place;
    Str home_schema;
    Session session;
    TempTables *temp_tables;
    Arena *transaction_arena;
    Transaction *transaction;  // From BEGIN TRANSACTION on.
    Pos outermost;             // The running statement of the user's own script.
    bool no_execute;           // SET NOEXEC
    Caught raised;             // The error that is on its way up; its number is 0 if none is.
};

// One job, from its binding to its commit.
typedef struct {
    RowFetcher fetcher;  // First, so that its callback can find the rest.
    Connection *connection;
    Arena *arena;
    Environment environment;
    JobRecord record;
    Pos pos;

    int64_t rows;  // Those that its writes affected; -1 if it has none.
    double start_seconds;
} Work;

// connection.c
int64_t connection_now_us(const Connection *c);
MUST_USE bool connection_begin(Connection *c, Arena *arena, Dialect dialect, Transaction **out,
                               Diag *diag);

// work.c

Evaluator connection_evaluator(void);
// A job of T-SQL joins the connection's transaction, if one is open. Without `reads_lake` it has
// no catalog. `work_end` must follow, whatever the result.
MUST_USE bool work_begin(Connection *c, Dialect dialect, Pos pos, bool reads_lake, Work *out,
                         Diag *diag);
MUST_USE bool work_run(Work *work, Job *job, Diag *diag);
// Writes the change data of tracked tables, and commits the job's transaction.
MUST_USE bool work_commit(Work *work, Diag *diag);
// Keeps what the job did if `ok`, and closes its arena.
MUST_USE bool work_end(Work *work, bool ok, Diag *diag);
// Makes the failure outlive the script that it points into.
void keep_failure(Connection *c, Diag *diag);
// The same place, in a script of that line alone.
Pos pos_copy(Arena *arena, Pos pos);

// pipeline.c: runs each pipeline, and notes what it did in the job's record.
MUST_USE bool run_plan(Work *work, const Plan *plan, Diag *diag);

// copy.c

// Whether the pipeline's writes take columns of one source as they are.
bool only_copies(const Pipeline *pipeline);
MUST_USE bool run_copy(Arena *arena, Runtime *runtime, const Pipeline *pipeline,
                       Endpoints endpoints, Diag *diag);
