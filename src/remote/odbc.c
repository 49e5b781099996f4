// The driver for ODBC, over unixODBC: connections, statements and their text.
#include "remote/odbc.h"

#include "convert/unicode.h"

OdbcLibrary odbc;
#define SYMBOL(name) {#name, &odbc.name},

Str odbc_widen(Arena *arena, Str text) {
    uint16_t *units = NEW_ARRAY(arena, uint16_t, text.len + 1);
    size_t count = 0;
    while (text.len) count += utf16_encode(utf8_take(&text), units + count);
    return (Str){(char *)units, count * sizeof *units};
}

bool odbc_narrow(Arena *arena, Str wide, Str *out) {
    const uint16_t *units = (const void *)wide.ptr;
    size_t count = wide.len / sizeof *units;
    Builder text = {.arena = arena};
    builder_reserve(&text, count);
    for (size_t i = 0; i < count; i++) {
        int32_t point = units[i];
        i += i + 1 < count && utf16_join(&point, units[i + 1]);
        TRY(!utf16_is_surrogate(point));
        builder_point(&text, point);
    }
    *out = builder_str(&text);
    return true;
}

// Some drivers quote what they were given to connect with.
static void hide_password(const Remote *r, char *words) {
    Str password = r->server.password;
    char *end = words + strlen(words);
    while (password.len &&
           (words = memmem(words, (size_t)(end - words), password.ptr, password.len)))
        words = (char *)memset(words, '*', password.len) + password.len;
}

// The states of class 08 are about the connection, and 57P is PostgreSQL's shutdown.
static bool check(Remote *r, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN status) {
    if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return true;
    char state[6] = "", words[1024] = "the driver gave no reason";
    odbc.SQLGetDiagRec(kind, handle, 1, (SQLCHAR *)state, &(SQLINTEGER){0}, (SQLCHAR *)words,
                       sizeof words - 1, &(SQLSMALLINT){0});
    if (!r->connected) hide_password(r, words);
    return remote_refused(r, !strncmp(state, "08", 2) || !strncmp(state, "57P", 3),
                          str_from(words));
}

bool odbc_check(Remote *r, SQLRETURN status) {
    return check(r, SQL_HANDLE_STMT, ((Odbc *)r->state)->statement, status);
}

bool odbc_check_rows(Remote *r, SQLRETURN status, size_t rows) {
    static_assert(SQL_ROW_ERROR == SQL_PARAM_ERROR, "one state serves reads and writes");
    Odbc *o = r->state;
    for (size_t row = 0; status == SQL_SUCCESS_WITH_INFO && row < rows; row++) {
        if (o->row_states[row] == SQL_ROW_ERROR) status = SQL_ERROR;
    }
    return odbc_check(r, status);
}

static bool check_connection(Remote *r, SQLRETURN status) {
    return check(r, SQL_HANDLE_DBC, ((Odbc *)r->state)->connection, status);
}

// ODBC passes a number in place of a pointer.
static SQLPOINTER as_pointer(SQLULEN n) {
    return (SQLPOINTER)n;  // NOLINT(performance-no-int-to-ptr)
}

void odbc_set_number(Odbc *o, SQLINTEGER attribute, SQLULEN n) {
    odbc.SQLSetStmtAttr(o->statement, attribute, as_pointer(n), 0);
}

void odbc_reset(Odbc *o) {
    odbc.SQLFreeStmt(o->statement, SQL_CLOSE);
    odbc.SQLFreeStmt(o->statement, SQL_UNBIND);
    odbc.SQLFreeStmt(o->statement, SQL_RESET_PARAMS);
    odbc_set_number(o, SQL_ATTR_PARAMSET_SIZE, 1);
    odbc_set_number(o, SQL_ATTR_ROW_ARRAY_SIZE, 1);
}

// unixODBC takes each argument of SQLConnectW to have at least the room of a DSN.
static SQLWCHAR *wide(Remote *r, Str text) {
    Str units = odbc_widen(r->scratch, text);
    return memcpy(NEW_ARRAY(r->scratch, SQLWCHAR, text.len + SQL_MAX_DSN_LENGTH + 1), units.ptr,
                  units.len);
}

bool odbc_run(Remote *r, Str sql, bool only_prepares) {
    Odbc *o = r->state;
    odbc_reset(o);
    if (o->is_wide) {
        return odbc_check(r, (only_prepares ? odbc.SQLPrepareW : odbc.SQLExecDirectW)(
                                 o->statement, wide(r, sql), SQL_NTS));
    }
    return odbc_check(r, (only_prepares ? odbc.SQLPrepare : odbc.SQLExecDirect)(
                             o->statement, (SQLCHAR *)sql.ptr, (SQLINTEGER)sql.len));
}

static void ask_abilities(Remote *r) {
    enum { REREADS = SQL_GD_BLOCK | SQL_GD_BOUND };
    Odbc *o = r->state;
    char product[64] = "", quote[8] = "";
    SQLUINTEGER extensions = 0;
    odbc.SQLGetInfo(o->connection, SQL_DBMS_NAME, product, sizeof product, NULL);
    odbc.SQLGetInfo(o->connection, SQL_IDENTIFIER_QUOTE_CHAR, quote, sizeof quote, NULL);
    odbc.SQLGetInfo(o->connection, SQL_GETDATA_EXTENSIONS, &extensions, sizeof extensions, NULL);
    if (!strcmp(product, "PostgreSQL")) r->kind = SERVER_POSTGRESQL;
    if (!strcmp(product, "Microsoft SQL Server")) r->kind = SERVER_SQL_SERVER;
    // SQLite would take an unknown name in double quotes for a string.
    if (*quote == '`' || !strcmp(product, "SQLite")) r->quote = '`';
    o->rereads = (extensions & REREADS) == REREADS;
    o->is_wide = SQL_SUCCEEDED(odbc.SQLGetTypeInfo(o->statement, SQL_WVARCHAR)) &&
                 SQL_SUCCEEDED(odbc.SQLFetch(o->statement));
}

// The user and the password are arguments of their own, so no text of theirs can be a setting.
static bool connect_odbc(Remote *r) {
    static const Symbol symbols[] = {ODBC_FUNCTIONS(SYMBOL){0}};
    TRY(library_load("libodbc.so.2", "libodbc2", symbols, &r->diag));
    Odbc *o = r->state = NEW(r->arena, Odbc);
    odbc.SQLAllocHandle(SQL_HANDLE_ENV, NULL, &o->environment);
    odbc.SQLSetEnvAttr(o->environment, SQL_ATTR_ODBC_VERSION, as_pointer(SQL_OV_ODBC3), 0);
    TRY(check(r, SQL_HANDLE_ENV, o->environment,
              odbc.SQLAllocHandle(SQL_HANDLE_DBC, o->environment, &o->connection)));
    odbc.SQLSetConnectAttr(o->connection, SQL_ATTR_LOGIN_TIMEOUT, as_pointer(CONNECT_SECONDS), 0);
    Str dsn = location_dsn(r->scratch, r->server.location);
    TRY(check_connection(
        r, odbc.SQLConnectW(o->connection, wide(r, dsn), SQL_NTS, wide(r, r->server.user), SQL_NTS,
                            wide(r, r->server.password), SQL_NTS)));
    TRY(check_connection(r, odbc.SQLAllocHandle(SQL_HANDLE_STMT, o->connection, &o->statement)));
    odbc.SQLSetStmtAttr(o->statement, SQL_ATTR_ROWS_FETCHED_PTR, &o->fetched_rows, 0);
    odbc.SQLSetStmtAttr(o->statement, SQL_ATTR_ROW_STATUS_PTR, o->row_states, 0);
    odbc.SQLSetStmtAttr(o->statement, SQL_ATTR_PARAM_STATUS_PTR, o->row_states, 0);
    ask_abilities(r);
    return true;
}

static bool execute(Remote *r) { return odbc_run(r, r->sql, false); }

static bool begin(Remote *r) {
    Odbc *o = r->state;
    odbc_reset(o);
    return check_connection(r, odbc.SQLSetConnectAttr(o->connection, SQL_ATTR_AUTOCOMMIT,
                                                      as_pointer(SQL_AUTOCOMMIT_OFF), 0));
}

static bool commit(Remote *r) {
    Odbc *o = r->state;
    odbc_reset(o);
    return check_connection(r, odbc.SQLEndTran(SQL_HANDLE_DBC, o->connection, SQL_COMMIT));
}

static void interrupt(Remote *r) { odbc.SQLCancel(((Odbc *)r->state)->statement); }

static void close_odbc(Remote *r) {
    Odbc *o = r->state;
    if (o->statement) {
        odbc.SQLFreeHandle(SQL_HANDLE_STMT, o->statement);
        odbc.SQLEndTran(SQL_HANDLE_DBC, o->connection, SQL_ROLLBACK);
    }
    odbc.SQLDisconnect(o->connection);
    odbc.SQLFreeHandle(SQL_HANDLE_DBC, o->connection);
    odbc.SQLFreeHandle(SQL_HANDLE_ENV, o->environment);
}

const Driver odbc_driver = {.connect = connect_odbc,
                            .execute = execute,
                            .begin = begin,
                            .commit = commit,
                            .probe = odbc_probe,
                            .start_read = odbc_start_read,
                            .fetch = odbc_fetch,
                            .start_write = odbc_start_write,
                            .write = odbc_write,
                            .end_write = odbc_end_write,
                            .interrupt = interrupt,
                            .close = close_odbc,
                            .reads_text = true};
