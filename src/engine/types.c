// How types, values and vectors cross into DuckDB.
#include <math.h>

#include "convert/format.h"
#include "engine/internal.h"

static const struct {
    const char *name;
    duckdb_type id;
} types[TYPE_KINDS] = {
    [TYPE_NULL] = {"INTEGER", DUCKDB_TYPE_INTEGER},
    [TYPE_BOOL] = {"BOOLEAN", DUCKDB_TYPE_BOOLEAN},
    [TYPE_INT8] = {"TINYINT", DUCKDB_TYPE_TINYINT},
    [TYPE_UINT8] = {"UTINYINT", DUCKDB_TYPE_UTINYINT},
    [TYPE_INT16] = {"SMALLINT", DUCKDB_TYPE_SMALLINT},
    [TYPE_UINT16] = {"USMALLINT", DUCKDB_TYPE_USMALLINT},
    [TYPE_INT32] = {"INTEGER", DUCKDB_TYPE_INTEGER},
    [TYPE_UINT32] = {"UINTEGER", DUCKDB_TYPE_UINTEGER},
    [TYPE_INT64] = {"BIGINT", DUCKDB_TYPE_BIGINT},
    [TYPE_UINT64] = {"UBIGINT", DUCKDB_TYPE_UBIGINT},
    [TYPE_FLOAT] = {"FLOAT", DUCKDB_TYPE_FLOAT},
    [TYPE_DOUBLE] = {"DOUBLE", DUCKDB_TYPE_DOUBLE},
    [TYPE_DECIMAL] = {"DECIMAL", DUCKDB_TYPE_DECIMAL},
    [TYPE_CHAR] = {"USMALLINT", DUCKDB_TYPE_USMALLINT},
    [TYPE_DATE] = {"DATE", DUCKDB_TYPE_DATE},
    [TYPE_TIMESTAMP] = {"TIMESTAMP", DUCKDB_TYPE_TIMESTAMP},
    [TYPE_STRING] = {"VARCHAR", DUCKDB_TYPE_VARCHAR},
    [TYPE_GUID] = {"VARCHAR", DUCKDB_TYPE_VARCHAR},
    [TYPE_BINARY] = {"BLOB", DUCKDB_TYPE_BLOB},
    [TYPE_TIMESPAN] = {"BIGINT", DUCKDB_TYPE_BIGINT},
    [TYPE_ENUM] = {"INTEGER", DUCKDB_TYPE_INTEGER},
    [TYPE_PACKED] = {"BLOB", DUCKDB_TYPE_BLOB},
};

Str sql_type(Arena *arena, Type type) {
    if (type.kind != TYPE_DECIMAL) return str_from(types[type.kind].name);
    return str_format(arena, "DECIMAL(%d,%d)", type.precision, type.scale);
}

duckdb_logical_type logical_type(Type type) {
    if (type.kind == TYPE_DECIMAL) return duckdb_create_decimal_type(type.precision, type.scale);
    return duckdb_create_logical_type(types[type.kind].id);
}

Vector vector_of(duckdb_vector vector, Type type) {
    return (Vector){type, duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
}

static void sql_bytes(Builder *sql, Str bytes) {
    builder_add(sql, STR("unhex('"));
    sql->len = (size_t)(format_hex(builder_reserve(sql, 2 * bytes.len), bytes) - sql->ptr);
    builder_add(sql, STR("')"));
}

// Only plain ASCII is written as itself; DuckDB's parser rewrites some other characters.
void sql_string(Builder *sql, Str text) {
    size_t plain = 0;
    while (plain < text.len && text.ptr[plain] >= ' ' && text.ptr[plain] <= '~' &&
           text.ptr[plain] != '\'')
        plain++;
    if (plain == text.len) {
        builder_format(sql, "'%.*s'", STR_ARG(text));
        return;
    }
    builder_add(sql, STR("decode("));
    sql_bytes(sql, text);
    builder_char(sql, ')');
}

static void sql_untyped(Builder *sql, const Value *value) {
    char digits[FORMAT_BYTES];
    switch (value->null ? TYPE_NULL : value->type.kind) {
    case TYPE_NULL: builder_add(sql, STR("NULL")); break;
    case TYPE_STRING:
    case TYPE_GUID: sql_string(sql, value->text); break;
    case TYPE_BINARY:
    case TYPE_PACKED: sql_bytes(sql, value->text); break;
    case TYPE_FLOAT:
    case TYPE_DOUBLE: builder_format(sql, "'%.17g'", isnan(value->real) ? NAN : value->real); break;
    case TYPE_DATE: builder_format(sql, "make_date(%d)", (int)value->integer); break;
    case TYPE_TIMESTAMP:
        builder_format(sql, "make_timestamp(%lld)", (long long)value->integer);
        break;
    default: {
        int scale = value->type.kind == TYPE_DECIMAL ? value->type.scale : 0;
        builder_format(sql, "'%.*s'",
                       (int)(format_decimal(digits, value->integer, scale, false) - digits),
                       digits);
    }
    }
}

void sql_value(Builder *sql, const Value *value) {
    sql_untyped(sql, value);
    builder_add(sql, STR("::"));
    builder_add(sql, sql_type(sql->arena, value->type));
}

void sql_path(Builder *sql, Str path) {
    Builder escaped = {.arena = sql->arena};
    for (size_t i = 0; i < path.len; i++) {
        builder_format(&escaped, strchr("*?[", path.ptr[i]) ? "[%c]" : "%c", path.ptr[i]);
    }
    sql_string(sql, builder_str(&escaped));
}
