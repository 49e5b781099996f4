// What the files of the ODBC driver share.
#pragma once

#include <sql.h>
#include <sqlext.h>

#include "remote/internal.h"

#define ODBC_FUNCTIONS(X) \
    X(SQLAllocHandle)     \
    X(SQLFreeHandle)      \
    X(SQLSetEnvAttr)      \
    X(SQLSetConnectAttr)  \
    X(SQLSetStmtAttr)     \
    X(SQLConnectW)        \
    X(SQLDisconnect)      \
    X(SQLGetInfo)         \
    X(SQLGetTypeInfo)     \
    X(SQLGetDiagRec)      \
    X(SQLPrepare)         \
    X(SQLPrepareW)        \
    X(SQLExecute)         \
    X(SQLExecDirect)      \
    X(SQLExecDirectW)     \
    X(SQLRowCount)        \
    X(SQLMoreResults)     \
    X(SQLNumResultCols)   \
    X(SQLDescribeCol)     \
    X(SQLDescribeColW)    \
    X(SQLColAttribute)    \
    X(SQLBindCol)         \
    X(SQLBindParameter)   \
    X(SQLFetch)           \
    X(SQLSetPos)          \
    X(SQLGetData)         \
    X(SQLFreeStmt)        \
    X(SQLEndTran)         \
    X(SQLCancel)

typedef struct {
    ODBC_FUNCTIONS(FUNCTION_POINTER)
} OdbcLibrary;
extern OdbcLibrary odbc;

// One column of a block of rows, on its way in or out.
typedef struct {
    SQLSMALLINT form;  // Its C type.
    size_t width;      // Of one row's place in `bytes`.
    char *bytes;
    SQLLEN *sizes;
} OdbcBlock;

typedef struct {
    SQLHANDLE environment, connection, statement;
    bool is_wide;       // The driver speaks UTF-16. Any other must speak UTF-8.
    bool rereads;       // It can give the whole of a value that a block has cut short.
    OdbcBlock *blocks;  // For each column; null if a read takes its values one by one.
    SQLULEN block_rows, fetched_rows;
    SQLUSMALLINT row_states[BATCH_ROWS];
} Odbc;

// odbc.c
// Whether a call on the statement succeeded. If not, the step fails with the driver's words.
MUST_USE bool odbc_check(Remote *r, SQLRETURN status);
// The same for a call on a block, which counts as a success though some of its rows fail.
MUST_USE bool odbc_check_rows(Remote *r, SQLRETURN status, size_t rows);
// Readies the statement for another use.
void odbc_reset(Odbc *o);
MUST_USE bool odbc_run(Remote *r, Str sql, bool only_prepares);
void odbc_set_number(Odbc *o, SQLINTEGER attribute, SQLULEN n);
// The bytes of the text's UTF-16.
Str odbc_widen(Arena *arena, Str text);
// False for half a surrogate pair.
MUST_USE bool odbc_narrow(Arena *arena, Str wide, Str *out);
static inline SQLSMALLINT odbc_text_form(const Odbc *o, Type type) {
    if (type.kind == TYPE_BINARY) return SQL_C_BINARY;
    return o->is_wide && tsql_is_text(type) ? SQL_C_WCHAR : SQL_C_CHAR;
}

// odbc_types.c, odbc_read.c and odbc_write.c
Step odbc_probe, odbc_start_read, odbc_fetch, odbc_start_write, odbc_write, odbc_end_write;
