// remote: tables in other databases, through libpq or ODBC. Knows nothing of the lake's tables.
// Invariants:
//   1. Every call that waits for the server ends at Ctrl-C or after a time limit. After any failure
//      the connection is fit only to be closed, which rolls back what it has not committed.
//   2. A name reaches the server only in quotes, and a value only as data or as an escaped literal.
//   3. One thread uses a connection at a time, for one read or write at a time.
#pragma once

#include "base/runtime.h"
#include "base/vector.h"
#include "remote/location.h"

typedef struct Remote Remote;

typedef struct {
    Str name;
    Str type_name;       // The server's.
    Type type;           // Of its values as they arrive. It is nullable.
    Type inferred;       // The T-SQL type that stands for the server's.
    int32_t characters;  // The most that a string holds; 0 is no limit.
    bool is_numeral;     // A number that no decimal may hold, which arrives as text.
    const char *cast;    // The server's name for `type`, where it must be asked for.
} RemoteColumn;
typedef LIST(RemoteColumn) RemoteColumns;

typedef struct {
    RemoteName name;  // As the server spells it.
    RemoteColumns columns;
    Str id;  // Differs for a table that was dropped and made again; empty if the server has none.
    uint64_t estimated_rows;
} RemoteTable;

// The connection ends when `arena` closes.
MUST_USE bool remote_connect(Arena *arena, Runtime *runtime, RemoteServer server, Remote **out,
                             Diag *diag);
// A name that matches none exactly may differ in case. A missing table is E_NO_REMOTE_TABLE, which
// leaves the connection fit.
MUST_USE bool remote_describe(Remote *r, Arena *arena, RemoteName name, RemoteTable *out,
                              Diag *diag);
// The column of this name, in any case if none has it exactly; or null.
const RemoteColumn *remote_column(const RemoteTable *table, Str name);

// Starts to read the rows that pass `filter`, which is made of the tests below, or empty.
MUST_USE bool remote_select(Remote *r, RemoteName table, RemoteColumns columns, Str filter,
                            Diag *diag);
// No rows means the end. The batch stays good until the next call.
MUST_USE bool remote_fetch(Remote *r, Batch *out, Diag *diag);

// conditions.c. Each gives a condition in the server's SQL that holds at least for the rows whose
// value, as it arrives, passes the test; or nothing, if the server cannot be trusted with it.

Str remote_test_null(Arena *arena, const Remote *r, const RemoteColumn *column, bool is_null);
// `op` is one of = <> < <= > >=. A time is a TYPE_TIMESTAMP in UTC.
Str remote_test_order(Arena *arena, const Remote *r, const RemoteColumn *column, const char *op,
                      Value value);
// The column equals `text` under some collation.
Str remote_test_text(Arena *arena, const Remote *r, const RemoteColumn *column, Str text);
