// Finds a PostgreSQL table and its columns' types in the server's catalog.
#include "remote/internal.h"

const char postgres_settings[] =
    "SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; "
    "SET extra_float_digits = 3; SET default_transaction_isolation = 'read committed'";

enum { SCHEMA, TABLE, TABLE_ID, TABLE_ROWS, COLUMN, BASE_TYPE, MODIFIER, SHOWN_TYPE, WIDTH };

// A domain counts as its base type. The best match for the name comes first.
#define COLUMNS_QUERY                                                                          \
    "SELECT n.nspname::text, c.relname::text, c.oid::text, c.reltuples::int8::text, "          \
    "a.attname::text, CASE WHEN b.typnamespace = 'pg_catalog'::regnamespace THEN "             \
    "b.typname::text END, greatest(a.atttypmod, t.typtypmod)::text, "                          \
    "format_type(b.oid, greatest(a.atttypmod, t.typtypmod)) FROM pg_class c "                  \
    "JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid " \
    "JOIN pg_type t ON t.oid = a.atttypid "                                                    \
    "JOIN pg_type b ON b.oid = CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END, "    \
    "(SELECT %.*s::text AS db, %.*s::text AS ns, %.*s::text AS rel) w "                        \
    "WHERE c.relkind IN ('r', 'v', 'm', 'f', 'p') AND a.attnum > 0 AND NOT a.attisdropped "    \
    "AND lower(c.relname::text) = lower(w.rel COLLATE \"C\") "                                 \
    "AND lower(w.db COLLATE \"C\") IN ('', lower(current_database()::text)) AND CASE w.ns "    \
    "WHEN '' THEN pg_table_is_visible(c.oid) "                                                 \
    "ELSE lower(n.nspname::text) = lower(w.ns COLLATE \"C\") END "                             \
    "ORDER BY n.nspname::text <> w.ns, c.relname::text <> w.rel, c.oid, a.attnum"

static bool set_plain_type(RemoteColumn *column, Str name) {
    static const struct {
        const char *name, *cast;
        TypeKind kind;
    } plain[] = {
        {"bool", "bool", TYPE_BOOL},      {"int2", "int2", TYPE_INT16},
        {"int4", "int4", TYPE_INT32},     {"int8", "int8", TYPE_INT64},
        {"float4", "float4", TYPE_FLOAT}, {"float8", "float8", TYPE_DOUBLE},
        {"date", "date", TYPE_DATE},      {"uuid", "uuid", TYPE_GUID},
        {"bytea", "bytea", TYPE_BINARY},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (!str_is(name, plain[i].name)) continue;
        column->type.kind = plain[i].kind;
        column->cast = plain[i].cast;
        return true;
    }
    return false;
}

// The modifier of a string or a numeric is offset by the size of a value's header. A numeric's has
// the precision above a signed scale of 11 bits. Any other type arrives as its text.
static void set_type(RemoteColumn *column, Str name, int64_t modifier) {
    int64_t size = MAX(modifier - 4, 0);
    int digits = modifier < 0 || modifier > 6 ? 6 : (int)modifier;
    if (set_plain_type(column, name)) return;
    if (str_is(name, "numeric") || str_is(name, "money")) {
        column_set_decimal(column, size >> 16, ((size & 0x7FF) ^ 0x400) - 0x400);
        column->cast = column->is_numeral ? "numeric::text" : "numeric";
    } else if (str_is(name, "timestamp") || str_is(name, "timestamptz")) {
        column->type = tsql_datetime2(digits);
        if (str_is(name, "timestamptz")) column->inferred = tsql_datetimeoffset(digits);
        column->cast = "timestamp";
    } else if (str_is(name, "time")) {
        column->type = tsql_time(digits);
        column->cast = "time";
    } else {
        column_set_text(column, str_is(name, "varchar") || str_is(name, "bpchar") ? size : 0);
        column->cast = "text";
    }
}

bool postgres_describe(Remote *r, Arena *arena, RemoteName name, RemoteTable *out, Diag *diag) {
    TextRows rows;
    Str sql = str_format(arena, COLUMNS_QUERY, STR_ARG(quote_string(arena, name.database)),
                         STR_ARG(quote_string(arena, name.schema)),
                         STR_ARG(quote_string(arena, name.table)));
    TRY(remote_query(r, arena, sql, WIDTH, &rows, diag));
    EACH (row, rows) {
        const Str *cells = row->items;
        if (!str_equal(cells[TABLE_ID], rows.items->items[TABLE_ID])) break;
        out->name = (RemoteName){.schema = cells[SCHEMA], .table = cells[TABLE]};
        out->id = cells[TABLE_ID];
        out->estimated_rows = (uint64_t)MAX(number_in(cells[TABLE_ROWS]), 0);
        RemoteColumn *column = PUSH(arena, &out->columns);
        *column = (RemoteColumn){.name = cells[COLUMN], .type_name = cells[SHOWN_TYPE]};
        set_type(column, cells[BASE_TYPE], number_in(cells[MODIFIER]));
    }
    return true;
}

bool postgres_find_schema(Remote *r, Arena *arena, Str name, Str *out, Diag *diag) {
    TextRows rows;
    Str wanted = name.len ? quote_string(arena, name) : STR("current_schema()::text");
    Str sql = str_format(arena,
                         "SELECT nspname::text FROM pg_namespace WHERE lower(nspname::text) = "
                         "lower(%.*s COLLATE \"C\") ORDER BY nspname::text <> %.*s, 1",
                         STR_ARG(wanted), STR_ARG(wanted));
    TRY(remote_query(r, arena, sql, 1, &rows, diag));
    *out = rows.count ? rows.items->items[0] : (Str){0};
    return true;
}
