// Takes a table's columns from what an ODBC driver says of a result.
#include <strings.h>

#include "base/utf8.h"
#include "remote/odbc.h"

enum { SQL_SERVER_TIME = -154, SQL_SERVER_OFFSET = -155, LONGEST_NAME = 512 };

// Integers arrive as wide as they may be, since some servers do not keep to a column's type.
static void set_type(RemoteColumn *column, SQLSMALLINT type, SQLULEN size, int digits) {
    int fraction = MIN(MAX(digits, 0), MOST_FRACTION_DIGITS);
    switch (type) {
    case SQL_BIT: column->type = TYPE(BOOL); break;
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        column->type = TYPE(INT64);
        if (type != SQL_BIGINT) column->inferred = type == SQL_INTEGER ? TYPE(INT32) : TYPE(INT16);
        break;
    case SQL_DECIMAL:
    case SQL_NUMERIC: column_set_decimal(column, (int64_t)size, digits); break;
    case SQL_REAL: column->type = TYPE(FLOAT); break;
    case SQL_FLOAT:
    case SQL_DOUBLE: column->type = TYPE(DOUBLE); break;
    case SQL_TYPE_DATE: column->type = TYPE(DATE); break;
    case SQL_TYPE_TIME:
    case SQL_SERVER_TIME: column->type = tsql_time(MOST_FRACTION_DIGITS); break;
    case SQL_TYPE_TIMESTAMP: column->type = TYPE(TIMESTAMP); break;
    case SQL_SERVER_OFFSET: column->type = tsql_datetimeoffset(fraction); break;
    case SQL_GUID: column->type = TYPE(GUID); break;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: column->type = TYPE(BINARY); break;
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR: column_set_text(column, (int64_t)size); break;
    default: column_set_text(column, 0);
    }
    if (type == SQL_TYPE_TIMESTAMP && digits > 0) column->inferred = tsql_datetime2(fraction);
}

static bool describe(Remote *r, SQLUSMALLINT number, RemoteColumn *out) {
    Odbc *o = r->state;
    SQLWCHAR *name = NEW_ARRAY(r->request, SQLWCHAR, LONGEST_NAME);
    SQLSMALLINT length, type, digits, nullable;
    SQLULEN size;
    TRY(odbc_check(r, o->is_wide
                          ? odbc.SQLDescribeColW(o->statement, number, name, LONGEST_NAME, &length,
                                                 &type, &size, &digits, &nullable)
                          : odbc.SQLDescribeCol(o->statement, number, (SQLCHAR *)name, LONGEST_NAME,
                                                &length, &type, &size, &digits, &nullable)));
    out->name = (Str){(char *)name, (size_t)MIN(length, LONGEST_NAME - 1) << o->is_wide};
    if (o->is_wide ? !odbc_narrow(r->request, out->name, &out->name)
                   : utf8_prefix(out->name, r->cpu) < out->name.len) {
        return FAIL(&r->diag, E_CONVERSION, NOWHERE, "%.*s has a column whose name is not Unicode",
                    STR_ARG(r->server.location));
    }
    char *type_name = arena_alloc(r->request, LONGEST_NAME);
    odbc.SQLColAttribute(o->statement, number, SQL_DESC_TYPE_NAME, type_name, LONGEST_NAME - 1,
                         &length, NULL);
    out->type_name = str_from(type_name);
    // SQLite keeps a decimal as a double, and its driver calls it a string.
    if (type != SQL_DECIMAL && type != SQL_NUMERIC && !strncasecmp(type_name, "dec", 3))
        type = SQL_DOUBLE;
    set_type(out, type, size, digits);
    return true;
}

bool odbc_probe(Remote *r) {
    Odbc *o = r->state;
    SQLSMALLINT count;
    TRY(odbc_run(r, r->sql, false) && odbc_check(r, odbc.SQLNumResultCols(o->statement, &count)));
    for (int i = 1; i <= count; i++)
        TRY(describe(r, (SQLUSMALLINT)i, PUSH(r->request, &r->columns)));
    return true;
}
