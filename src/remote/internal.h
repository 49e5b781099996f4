// What the files of `remote` share. A driver's steps may block, so each runs on a thread of its
// own, which the caller may abandon. A step therefore touches only memory that its Remote owns.
#pragma once

#include <pthread.h>

#include "base/flavor.h"
#include "base/library.h"
#include "remote/publication.h"

// What a server's SQL is like. PostgreSQL's is the same through both drivers.
typedef enum { SERVER_STANDARD, SERVER_POSTGRESQL, SERVER_SQL_SERVER, SERVER_KINDS } ServerKind;

// What a write does with its rows. A delete has only the key's columns.
typedef struct {
    Act act;
    Str table;        // In quotes.
    Columns columns;  // With their names in quotes.
    Ints key;
} Writing;

typedef bool Step(Remote *r);

typedef struct {
    Step *connect;
    Step *execute;  // Runs `sql`.
    Step *begin, *commit;
    // Runs `sql`, and takes `columns` from its result. Only for servers whose catalog is unknown.
    Step *probe;
    Step *start_read, *fetch;  // From `sql` and `columns`, to `batch`.
    // From `writing` and `cells`. Together they set `affected`.
    Step *start_write, *write, *end_write;
    void (*interrupt)(Remote *r);  // Stops the server's work; a step may be running.
    void (*close)(Remote *r);
    bool reads_text;  // PostgreSQL must spell its values out.
} Driver;
extern const Driver postgres_driver, odbc_driver;

struct Remote {
    const Driver *driver;
    void *state;  // The driver's.
    Arena *arena;
    Arena *request;  // Lasts for one statement, read or write.
    Arena *scratch;  // Lasts for one batch.
    Runtime *runtime;
    Cpu cpu;
    RemoteServer server;
    int timeout_seconds;
    ServerKind kind;
    char quote;  // Around a name.

    pthread_t worker;
    Step *step;
    bool connected, busy, succeeded;
    Diag diag;  // The step's.

    Str sql;
    int64_t affected;
    Str table_name;  // For messages about its values.
    RemoteColumns columns;
    Batch batch;
    bool reading;  // The server has more rows to give.
    Writing writing;
    // Row after row. A binary is its bytes, any other value its text, and a null has no `ptr`.
    Strs cells;
};

// A batch ends early when its values have this many bytes.
enum { REMOTE_BATCH_BYTES = 8 << 20 };
enum { CONNECT_SECONDS = 15 };

// connection.c

MUST_USE bool remote_run(Remote *r, Step *step, Diag *diag);
// Forgets the request before.
void remote_set_sql(Remote *r, Str sql);
MUST_USE bool remote_execute(Remote *r, Str sql, Diag *diag);
MUST_USE bool remote_executef(Remote *r, Diag *diag, const char *format, ...) PRINTF_LIKE(3);
// For a step: fails with the server's own words.
bool remote_refused(Remote *r, bool is_lost, Str words);

// read.c

// As `remote_describe`, but a missing table is one with no columns.
MUST_USE bool remote_look_for(Remote *r, Arena *arena, RemoteName name, RemoteTable *out,
                              Diag *diag);
typedef LIST(Strs) TextRows;
// Runs a small query whose columns are all text. A null is empty.
MUST_USE bool remote_query(Remote *r, Arena *arena, Str sql, size_t width, TextRows *out,
                           Diag *diag);
int64_t number_in(Str text);  // 0 if it has none.
// For a step: fails as in "the column holds `what`".
bool remote_bad_value(Remote *r, size_t column, const char *what);
// For a step: copies a string or binary into the batch's next row.
MUST_USE bool remote_keep_text(Remote *r, size_t column, Str text);

// write.c

MUST_USE bool remote_start_write(Remote *r, Act act, RemoteName table, Columns columns, Ints key,
                                 Diag *diag);
// Takes these rows of the write's columns.
MUST_USE bool remote_write(Remote *r, const Vector *columns, size_t first, size_t end, Diag *diag);

// sql.c

Str quote_name(Arena *arena, const Remote *r, Str name);
Str quote_table(Arena *arena, const Remote *r, RemoteName name);
// For PostgreSQL only.
Str quote_string(Arena *arena, Str text);
// The column's value in the type that it arrives in.
Str server_value(Arena *arena, const Remote *r, const RemoteColumn *column);
Str sql_primary_key(Arena *arena, const Remote *r, Columns columns, Ints key);
// Only the columns of `key`, which may be empty, refuse nulls.
Str sql_create_table(Arena *arena, const Remote *r, RemoteName name, Columns columns, Ints key);
// The write's column names, with commas between them.
Str sql_written_columns(Remote *r);
// "name = value" for the write's key, joined by AND, or for its other columns, joined by commas.
// The values are the like columns of `source`, or parameters if that is null.
Str sql_pairs(Remote *r, bool of_key, const char *source);

// types.c

Str server_type(Arena *arena, const Remote *r, Type type);
// Whether the server keeps every value of `type` in the column as it is, or refuses it.
bool column_holds(const RemoteColumn *column, Type type);
void column_set_text(RemoteColumn *column, int64_t characters);
void column_set_decimal(RemoteColumn *column, int64_t precision, int64_t scale);

// postgres_catalog.c. `out` has no columns if there is no such table.
MUST_USE bool postgres_describe(Remote *r, Arena *arena, RemoteName name, RemoteTable *out,
                                Diag *diag);
// The schema of that name, or with none the user's current one; empty if there is none.
MUST_USE bool postgres_find_schema(Remote *r, Arena *arena, Str name, Str *out, Diag *diag);
// Makes values arrive, and literals read, the same whatever the server's and the user's settings.
extern const char postgres_settings[];

// postgres_values.c

// Adds a row of binary COPY to the batch.
MUST_USE bool postgres_decode_row(Remote *r, Str row);
// The write's cells, as the text of COPY.
Str postgres_encode_rows(Remote *r);
