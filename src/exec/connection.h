// exec: runs scripts on a lake. A U-SQL script is one job, and so is each T-SQL statement.
#pragma once

#include "bind/bind.h"
#include "exec/record.h"

typedef enum { DIALECT_USQL, DIALECT_TSQL } Dialect;

// Gives the sink for one result set. It lives in `arena`.
typedef Sink *OpenResult(void *context, Arena *arena, Columns columns);

typedef struct Pool Pool;
typedef struct Listener Listener;

typedef struct {
    Str lake;
    Strs mounts;
    Str database;
    Settings settings;
    bool has_now;  // Otherwise each job reads the clock.
    int64_t now_us;
    bool on_spark;
    IncludeScript *include;
    OpenResult *open_result;
    void *context;

    // For exec/client.h.
    const Listener *listener;  // Hears of PRINT, and much else.
    Pool *pool;                // With one, a `database` that does not exist is E_UNKNOWN_OBJECT.
    Login login;
} ConnectionOptions;

typedef struct Connection Connection;

// Closing `arena` closes it, and rolls back its transaction.
MUST_USE bool connection_open(Arena *arena, Runtime *runtime, const ConnectionOptions *options,
                              Connection **out, Diag *diag);
// Stops at the first job that fails, which changes nothing. Positions in `diag` point into
// `script`.
MUST_USE bool connection_run(Connection *c, const Script *script, Dialect dialect, Diag *diag);
MUST_USE bool connection_may_run_usql(const Connection *c, Diag *diag);
// One U-SQL job, whose statements may come from several scripts. The last one's is the job's.
MUST_USE bool connection_run_job(Connection *c, Statements statements, Diag *diag);
// From any thread: makes the running job and all later ones fail, unless it is past its commit.
void connection_cancel(Connection *c);
const Record *connection_record(const Connection *c);

// False only if the script surely has no use for the setting.
bool script_may_use(const Script *script, Dialect dialect, Str setting);
