// The driver for PostgreSQL, over libpq. Rows pass by COPY in both directions.
#include <postgresql/libpq-fe.h>
#include <stdlib.h>

#include "remote/internal.h"

#define FUNCTIONS(X)        \
    X(PQconnectdbParams)    \
    X(PQstatus)             \
    X(PQerrorMessage)       \
    X(PQfinish)             \
    X(PQsetNoticeProcessor) \
    X(PQgetCancel)          \
    X(PQcancel)             \
    X(PQfreeCancel)         \
    X(PQexec)               \
    X(PQgetResult)          \
    X(PQresultStatus)       \
    X(PQresultErrorField)   \
    X(PQcmdTuples)          \
    X(PQclear)              \
    X(PQgetCopyData)        \
    X(PQputCopyData)        \
    X(PQputCopyEnd)         \
    X(PQfreemem)

static struct { FUNCTIONS(FUNCTION_POINTER) } pq;
#define SYMBOL(name) {#name, &pq.name},

#define STAGE "pg_temp.tarn_stage"

typedef struct {
    PGconn *connection;
    PGcancel *cancel;
} Postgres;

static PGconn *connection_of(const Remote *r) { return ((Postgres *)r->state)->connection; }

static bool lost(Remote *r) {
    return remote_refused(r, true, str_from(pq.PQerrorMessage(connection_of(r))));
}

// A server that shuts down says so before it hangs up.
static bool refused(Remote *r, const PGresult *result) {
    const char *message = pq.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *severity = pq.PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (!message || !severity) return lost(r);
    Builder words = {.arena = r->scratch};
    builder_add(&words, str_from(message));
    static const int more[] = {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT};
    for (size_t i = 0; i < COUNT_OF(more); i++) {
        const char *text = pq.PQresultErrorField(result, more[i]);
        if (text) builder_format(&words, "; %s", text);
    }
    return remote_refused(r, strcmp(severity, "ERROR") != 0, builder_str(&words));
}

static bool take_result(Remote *r, PGresult *result) {
    ExecStatusType status = pq.PQresultStatus(result);
    bool ok = (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE) || refused(r, result);
    if (ok) r->affected = strtoll(pq.PQcmdTuples(result), NULL, 10);
    pq.PQclear(result);
    return ok;
}

static bool run(Remote *r, Str sql) {
    return take_result(r, pq.PQexec(connection_of(r), str_to_c(r->scratch, sql)));
}

// Only the result that follows its rows tells whether a COPY was whole.
static bool finish_copy(Remote *r) {
    TRY(take_result(r, pq.PQgetResult(connection_of(r))));
    pq.PQclear(pq.PQgetResult(connection_of(r)));
    return true;
}

static void ignore_notice(void *context, const char *message) { (void)context, (void)message; }

// The URL overrides what comes before it. libpq passes over an empty value.
static bool connect_postgres(Remote *r) {
    static const Symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
    TRY(library_load("libpq.so.5", "libpq5", symbols, &r->diag));
    const char *keys[] = {"connect_timeout",
                          "keepalives_idle",
                          "keepalives_interval",
                          "keepalives_count",
                          "dbname",
                          "user",
                          "password",
                          "fallback_application_name",
                          NULL};
    const char *values[] = {
        getenv("PGCONNECT_TIMEOUT") ?: str_format(r->scratch, "%d", CONNECT_SECONDS).ptr,
        "30",
        "10",
        "3",
        str_to_c(r->scratch, r->server.location),
        str_to_c(r->scratch, r->server.user),
        str_to_c(r->scratch, r->server.password),
        "tarn",
        NULL};
    Postgres *p = r->state = NEW(r->arena, Postgres);
    p->connection = pq.PQconnectdbParams(keys, values, true);
    if (pq.PQstatus(p->connection) != CONNECTION_OK) return lost(r);
    pq.PQsetNoticeProcessor(p->connection, ignore_notice, NULL);
    p->cancel = pq.PQgetCancel(p->connection);
    r->kind = SERVER_POSTGRESQL;
    return true;
}

static bool execute(Remote *r) { return run(r, r->sql); }
static bool begin(Remote *r) { return run(r, STR("BEGIN")); }
static bool commit(Remote *r) { return run(r, STR("COMMIT")); }

static bool start_read(Remote *r) {
    return run(r, str_format(r->scratch, "COPY (%.*s) TO STDOUT (FORMAT binary)", STR_ARG(r->sql)));
}

static bool fetch(Remote *r) {
    for (size_t bytes = 0; r->batch.rows < BATCH_ROWS && bytes < REMOTE_BATCH_BYTES;) {
        char *row;
        int size = pq.PQgetCopyData(connection_of(r), &row, false);
        r->reading = size >= 0;
        if (!r->reading) return size == -1 ? finish_copy(r) : lost(r);
        bool ok = postgres_decode_row(r, (Str){row, (size_t)size});
        pq.PQfreemem(row);
        TRY(ok);
        bytes += (size_t)size;
    }
    return true;
}

// Updates and deletes go to a temporary table, and from there in one statement.
static bool start_write(Remote *r) {
    Str names = sql_written_columns(r), table = r->writing.table;
    if (r->writing.act != ACT_INSERT) {
        TRY(run(r, str_format(r->scratch, "CREATE TABLE " STAGE " AS SELECT %.*s FROM %.*s LIMIT 0",
                              STR_ARG(names), STR_ARG(table))));
        table = STR(STAGE);
    }
    return run(
        r, str_format(r->scratch, "COPY %.*s (%.*s) FROM STDIN", STR_ARG(table), STR_ARG(names)));
}

static bool write_rows(Remote *r) {
    for (Str rest = postgres_encode_rows(r); rest.len;) {
        size_t size = MIN(rest.len, REMOTE_BATCH_BYTES);
        if (pq.PQputCopyData(connection_of(r), rest.ptr, (int)size) != 1) return lost(r);
        rest = str_slice(rest, size, rest.len);
    }
    return true;
}

static bool end_write(Remote *r) {
    TRY((pq.PQputCopyEnd(connection_of(r), NULL) == 1 || lost(r)) && finish_copy(r));
    if (r->writing.act == ACT_INSERT) return true;
    Str table = r->writing.table, match = sql_pairs(r, true, STAGE);
    Str change = r->writing.act == ACT_DELETE
                     ? str_format(r->scratch, "DELETE FROM %.*s USING", STR_ARG(table))
                     : str_format(r->scratch, "UPDATE %.*s SET %.*s FROM", STR_ARG(table),
                                  STR_ARG(sql_pairs(r, false, STAGE)));
    TRY(run(r, str_format(r->scratch, "ANALYZE " STAGE "; %.*s " STAGE " WHERE %.*s",
                          STR_ARG(change), STR_ARG(match))));
    int64_t affected = r->affected;
    TRY(run(r, STR("DROP TABLE " STAGE)));
    r->affected = affected;
    return true;
}

static void interrupt(Remote *r) {
    char ignored[256];
    pq.PQcancel(((Postgres *)r->state)->cancel, ignored, sizeof ignored);
}

static void close_postgres(Remote *r) {
    pq.PQfreeCancel(((Postgres *)r->state)->cancel);
    pq.PQfinish(connection_of(r));
}

const Driver postgres_driver = {.connect = connect_postgres,
                                .execute = execute,
                                .begin = begin,
                                .commit = commit,
                                .start_read = start_read,
                                .fetch = fetch,
                                .start_write = start_write,
                                .write = write_rows,
                                .end_write = end_write,
                                .interrupt = interrupt,
                                .close = close_postgres};
