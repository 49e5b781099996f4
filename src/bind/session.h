// What a connection's statements can ask about it. `exec` keeps it up to date.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/named.h"
#include "expr/language.h"

// A T-SQL variable or parameter.
typedef struct {
    Str name;
    Value value;      // Of the declared type.
    Builder storage;  // For its text.
    bool changing;    // The statement assigns it row by row, and reads it too.
    // A parameter with no declaration is a bare null, whose use tells the type that it should have.
    Pos use;
    Type expected;
} Local;
typedef NAMED_LIST(Local) Locals;

#define CONTEXT_TYPE ((Type){.kind = TYPE_STRING, .nullable = true, .length = 4000})

Local *local_find(Locals locals, Str name);  // Null if there is none.

// What ERROR_NUMBER() and its kin give.
typedef struct {
    int number, severity, state, line;
    Str message, procedure;
} Caught;

// One statement, for sys.dm_pdw_exec_requests.
typedef struct {
    Str command, label, database;
    int64_t start_us, end_us;
    int64_t rows;  // -1 if it has none to count.
    bool failed;
} PastRequest;

// The first three are bits of @@OPTIONS.
enum {
    SWITCH_IMPLICIT_TRANSACTIONS = 2,
    SWITCH_NOCOUNT = 512,
    SWITCH_XACT_ABORT = 16384,
    SWITCH_FMTONLY = 1 << 16,
    SWITCH_NOEXEC = 1 << 17,
    SWITCH_PARSEONLY = 1 << 18,
};

// Who is connected, and what they may do. A zeroed one may do all that the process can.
typedef struct {
    Str name, host, program;
    bool read_only;  // Changes nothing but #temp tables.
    // Reaches no other database but `allowed_sources`, each a data source's whole LOCATION.
    bool confined;
    Strs allowed_sources;
    Strs served_logins;  // Those that the server lets in, whatever a statement says of them.
} Login;

// A connection, as the others see it.
typedef struct {
    int id;
    Login login;
    int64_t start_us;
    atomic_bool active, in_transaction;
    atomic_int_fast64_t requests;
} Attendee;

typedef struct {
    pthread_mutex_t lock;        // Guards the list.
    LIST(Attendee *) attendees;  // By id; null where one has left.
} Roster;

// What SET changes, until the end of the procedure or dynamic SQL that it is in.
typedef struct {
    int64_t most_rows;        // ROWCOUNT; 0 is no limit.
    int32_t text_size;        // 0 is no limit.
    int32_t lock_timeout_ms;  // These two have no effect, but scripts read them back.
    unsigned switches;
} SessionOptions;

// An IDENTITY value that a row got.
typedef struct {
    bool known;
    Int128 value;
} LastIdentity;

typedef struct {
    Attendee *self;
    Roster *roster;
    SessionOptions options;
    DateSettings dates;       // These two last as the options do.
    int32_t identity_insert;  // The id of the table that SET IDENTITY_INSERT names, or 0.
    // The first is the running statement's, which may yet fail or be run again.
    LastIdentity new_identity, identity, scope_identity;
    Locals locals;
    Locals context;        // From sp_set_session_context, as text.
    const Caught *caught;  // Null outside CATCH.
    int error_number, transaction_depth, nest_level;
    int32_t procedure_id;
    int64_t row_count;
    bool doomed;
    LIST(PastRequest) requests;  // The latest ones.
} Session;
