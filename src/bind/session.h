// What a connection's statements can ask about it. `exec` keeps it up to date.
#pragma once

#include "expr/language.h"

// A T-SQL variable or parameter.
typedef struct {
    Str name;
    Value value;      // Of the declared type.
    Builder storage;  // For its text.
    bool changing;    // The statement assigns it row by row, and reads it too.
} Local;
typedef LIST(Local) Locals;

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

enum { OPTION_IMPLICIT_TRANSACTIONS = 2, OPTION_NOCOUNT = 512, OPTION_XACT_ABORT = 16384 };

// Who is connected, and what they may do. A zeroed one may do all that the process can.
typedef struct {
    Str name, host, program;
    bool read_only;  // Changes nothing but #temp tables.
    // Reaches no other database but `allowed_sources`, each a data source's whole LOCATION.
    bool confined;
    Strs allowed_sources;
} Login;

typedef struct {
    int id;
    Login login;
    struct Roster *roster;  // The connections of this process; null if this is the only one.
    int64_t most_rows;      // SET ROWCOUNT; 0 is no limit.
    int32_t text_size;      // SET TEXTSIZE; 0 is no limit.
    unsigned options;       // The bits of @@OPTIONS that a script can change.
    DateSettings dates;
    int32_t identity_insert;  // The id of the table that SET IDENTITY_INSERT names, or 0.
    Locals locals;
    Locals context;        // From sp_set_session_context, as text.
    const Caught *caught;  // Null outside CATCH.
    int error_number, transaction_depth, nest_level;
    int32_t procedure_id;
    int64_t row_count;
    int64_t start_us;
    bool doomed;
    LIST(PastRequest) requests;
} Session;
