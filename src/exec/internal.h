// What the files of `exec` share.
#pragma once

#include "engine/engine.h"
#include "exec/compaction.h"
#include "exec/connection.h"
#include "exec/pool.h"
#include "exec/record/job.h"
#include "expr/compute.h"

// How much an error ends if no TRY catches it.
typedef enum { ENDS_STATEMENT, ENDS_SCOPE, ENDS_BATCH } Reach;

// The text of sp_prepare. A free handle has no arena.
typedef struct {
    Arena *arena;
    Str text, declarations;
} Prepared;

struct Connection {
    Evaluator evaluator;  // First, so that its callback can find the connection.
    Arena *arena;
    Runtime *runtime;
    ConnectionOptions options;
    Store *store;
    Engine *engine;
    CatalogCache *cache;
    Compaction *compaction;
    Record *record;
    struct Cluster *cluster;          // From the first plan that runs on Spark.
    struct Explanation *explanation;  // While scripts are explained, and not run.
    Arena *failure_arena;             // Holds the script line of the latest failure.

    Seat seat;             // While it has one; `engine` and `cache` are then the seat's.
    pthread_mutex_t lock;  // Guards `engine` against a cancel, and `warnings`.
    Builder warnings;      // For the listener, each ending in a zero byte.

    // The rest is T-SQL's.
    Settings scripting_variables;
    Strs database_names;   // Each that `place` has had.
    Arena *session_arena;  // Holds the store, and all that a reset forgets.
    ObjectName place;
    Str home_schema;
    Session session;
    Arena *history_arena;  // Holds the session's requests.
    TempTables *temp_tables;
    LIST(Prepared) prepared;  // By handle, from 1.
    size_t first_free_handle;
    Builder bulk_insert;  // The statement that waits for its rows.
    Arena *transaction_arena;
    Transaction *transaction;  // From the first statement after BEGIN that reaches the lake.
    bool began_unasked;        // By the driver or by IMPLICIT_TRANSACTIONS, and not by a BEGIN.
    struct HeldRows *held;     // Null if no inserted rows wait.
    Pos outermost;             // The running statement of the user's own script.
    struct Description *description;  // While a batch is described.

    bool is_watched;  // Someone asks for its progress while jobs run.
    bool goes_on;     // After an error, as for a client; otherwise the first ends the script.
    bool failed, wants_reset;  // Of the running request.
    int try_depth;
    int block_depth;  // Through all the calls in progress.
    Caught raised;    // The error that is on its way up; its number is 0 if none is.
    Reach reach;
    bool reported;
};

// One job, from its binding to its commit.
struct Work {
    RowFetcher fetcher;  // First, so that its callback can find the rest.
    Connection *connection;
    Arena *arena;
    Environment environment;
    JobRecord record;
    Pos pos;

    int64_t rows;  // Those that its writes affected; -1 if it has none.
    double start_seconds;
};

// connection.c

// Between these a connection has an engine and a cache.
void request_begin(Connection *c);
void request_end(Connection *c);
// Starts the session afresh. An open transaction stays, and with it the #temp tables.
MUST_USE bool session_reset(Connection *c, Diag *diag);
// A copy that lasts as long as the connection.
Str keep_database_name(Connection *c, Str name);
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

// pipeline.c

// Runs each pipeline, here or on Spark, and notes what it did in the job's record.
MUST_USE bool run_plan(Work *work, const Job *job, const Plan *plan, Diag *diag);
// Plans and runs a part of a job that has been cut for Spark, and adds nothing to the record.
MUST_USE bool run_fragment(Work *work, Job *job, bool on_vertex, Measures **out, Diag *diag);

// endpoints.c

// These take the counts of a finished endpoint. `write` may be null.
void count_source(Meter *meter, const Source *source);
void count_sink(Work *work, Meter *meter, const Write *write, const Sink *sink);

// direct.c

// Whether it only filters and projects the few rows of a lookup, of a small table that a script
// asks, or of a client's VALUES.
bool is_direct(const Connection *c, const Pipeline *pipeline);
MUST_USE bool run_direct(Arena *arena, const Pipeline *pipeline, Endpoints endpoints, Diag *diag);
bool all_computable(Exprs exprs);
MUST_USE bool compute_batch(Arena *arena, Exprs values, PickedRows rows, Batch *out, Diag *diag);

// last_step.c

// Gives the pipeline for DuckDB to run, and replaces those of its sinks that then have more to do.
Pipeline move_last_steps(Arena *arena, Pipeline pipeline, Sink **sinks);

// copy.c

// Whether the pipeline's writes take columns of one source as they are.
bool only_copies(const Pipeline *pipeline);
MUST_USE bool run_copy(Arena *arena, Runtime *runtime, const Pipeline *pipeline,
                       Endpoints endpoints, Diag *diag);
