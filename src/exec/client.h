// Connections as a database's clients have them: many in one process, each with a thread of its
// own, and told of everything that a request does. `tarn serve`, the shell and libtarn use this.
// Invariants:
//   1. One thread makes a connection's requests, one at a time. The listener is called on that
//      thread, during the request. Only a result's sink may be written from other threads; it may
//      block, and gets sorted rows in order, one call at a time.
//   2. A request reports its failures to the listener, and gives false if there was any. The
//      connection goes on. Text in a callback's arguments lasts only for the call.
//   3. A client's text is T-SQL alone: it has no GO, $(name), :setvar or :r.
#pragma once

#include "exec/connection.h"

// One DuckDB, one memory limit and the cached snapshots, for the connections that name it in their
// options. They must close before `arena` does. Their `runtime` is this one, and their lake and
// mounts are these.
MUST_USE bool pool_open(Arena *arena, Runtime *runtime, Str lake, Strs mounts, Pool **out,
                        Diag *diag);

// PRINT, a warning or an error.
typedef struct {
    int number, severity, state, line;  // Above severity 10 it is an error.
    Str text, procedure;                // An error's text ends with its hint.
    const Diag *diag;                   // Null unless it is an error.
} Message;

// The end of a statement. Control flow and the setting of variables have none unless they fail.
// An error's message comes first; a result set that a failure cuts short ends here too.
typedef struct {
    StatementKind kind;  // STATEMENT_SELECT after any result set; STATEMENT_EXECUTE for any EXEC.
    int64_t rows;        // -1 if it has none to count, or under SET NOCOUNT ON.
    bool failed;
    bool in_procedure;  // Or in dynamic SQL, or anywhere in `client_call`.
    int32_t status;     // What an EXEC returned.
} StatementEnd;

typedef enum { CHANGED_DATABASE, BEGAN, COMMITTED, ROLLED_BACK } SessionChange;

// Any of these may be null. `context` is that of the connection's options, as for `open_result`.
struct Listener {
    void (*message)(void *context, const Message *message);
    void (*end_statement)(void *context, const StatementEnd *end);
    // Only the outermost transaction counts, an implicit one too.
    void (*change)(void *context, SessionChange change);
};

typedef struct {
    int id;        // @@SPID
    Str database;  // Good until the next request.
    int transaction_depth;
    bool doomed, format_only;  // The second is SET FMTONLY.
    int32_t text_size;         // SET TEXTSIZE; 0 is no limit.
} ClientState;
// On the connection's thread, in a callback too.
ClientState client_state(const Connection *c);

// An error that no TRY catches ends its statement, or the batch, as it does in SQL Server.
bool client_run(Connection *c, Str batch);
// A driver's own BEGIN TRANSACTION. Until that changes something, an error dooms it only for the
// rest of the request.
void client_begin(Connection *c);

typedef struct {
    Str name;     // With its @; or empty.
    Value value;  // A null may be of TYPE_NULL. An output's is replaced, in the type it came with.
    bool output, is_default;
} CallArgument;
typedef LIST(CallArgument) CallArguments;

typedef struct {
    Str procedure;  // A name of up to three parts, such as sp_executesql, sp_prepexec or [s].[p].
    CallArguments arguments;
    bool returned;  // It ran to its end, so that `status` and the outputs are set.
    int32_t status;
} ProcedureCall;
// The call itself has no StatementEnd. Outputs live in `arena`.
bool client_call(Connection *c, Arena *arena, ProcedureCall *call);

// Gives the rows for the INSERT BULK of the request before, whose columns the source has by
// position, in any types that convert. The source gets one lane, which may block and may be read on
// any thread; after a failure it may be left unread. Ends as an INSERT does.
bool client_load(Connection *c, Source *rows);

// Makes the connection as it was when it opened, but for its id.
void client_reset(Connection *c, bool keep_transaction);

// `connection_cancel` fails the running request and all later ones, until this is called between
// requests. A cancelled statement changes nothing, and its transaction stays open. It has a
// StatementEnd that is `failed`, and no message.
void connection_resume(Connection *c);
