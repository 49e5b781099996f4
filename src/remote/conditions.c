// The conditions that a server may test. tarn tests each row again, so a wider one is harmless.
#include <math.h>

#include "convert/calendar.h"
#include "convert/format.h"
#include "convert/unicode.h"
#include "remote/internal.h"

Str remote_test_null(Arena *arena, const Remote *r, const RemoteColumn *column, bool is_null) {
    // A composite value would count as null if its parts were, but its text does not.
    Str value = column->type.kind == TYPE_STRING ? server_value(arena, r, column)
                                                 : quote_name(arena, r, column->name);
    return str_format(arena, "%.*s IS %sNULL", STR_ARG(value), is_null ? "" : "NOT ");
}

static Str time_literal(Arena *arena, const Remote *r, int64_t us) {
    enum { FIRST_YEAR_OF_ALL_SERVERS = 1753 };
    if (us < days_from_civil(FIRST_YEAR_OF_ALL_SERVERS, 1, 1) * DAY_US ||
        us > type_max(TYPE(TIMESTAMP)))
        return (Str){0};
    char text[FORMAT_BYTES];
    bool is_exact = r->kind == SERVER_POSTGRESQL;
    int size = (int)(format_timestamp(text, us, ' ', is_exact ? 6 : 0) - text);
    return str_format(arena, is_exact ? "TIMESTAMP '%.*s'" : "{ts '%.*s'}", size, text);
}

static Str binary_literal(Arena *arena, const Remote *r, Value value) {
    if (r->kind == SERVER_STANDARD) return (Str){0};
    return str_format(arena, r->kind == SERVER_POSTGRESQL ? "decode('%.*s', 'hex')" : "0x%.*s",
                      STR_ARG(format_value(arena, &value)));
}

static Str literal(Arena *arena, const Remote *r, Value value) {
    if (value.type.kind == TYPE_TIMESTAMP) return time_literal(arena, r, (int64_t)value.integer);
    if (value.type.kind == TYPE_BINARY) return binary_literal(arena, r, value);
    if (value.type.kind != TYPE_BOOL && tsql_is_exact(value.type))
        return format_value(arena, &value);
    if (r->kind != SERVER_POSTGRESQL) return (Str){0};
    if (value.type.kind == TYPE_GUID) return quote_string(arena, value.text);
    if (value.type.kind == TYPE_BOOL) return format_value(arena, &value);
    return isfinite(value.real) ? str_format(arena, "float8 '%.17g'", value.real) : (Str){0};
}

static Str comparison(Arena *arena, const Remote *r, const RemoteColumn *column, const char *op,
                      Value value) {
    Str bound = literal(arena, r, value);
    if (!bound.len) return bound;
    // PostgreSQL's money compares with no number. Other columns stay bare, for their indexes.
    Str subject = str_is(column->type_name, "money") ? server_value(arena, r, column)
                                                     : quote_name(arena, r, column->name);
    return str_format(arena, "%.*s %s %.*s", STR_ARG(subject), op, STR_ARG(bound));
}

// An unknown server may keep finer times than tarn, and takes literals of whole seconds.
Str remote_test_order(Arena *arena, const Remote *r, const RemoteColumn *column, const char *op,
                      Value value) {
    if (r->kind == SERVER_POSTGRESQL || value.type.kind != TYPE_TIMESTAMP)
        return comparison(arena, r, column, op, value);
    if (!strcmp(op, "<>")) return (Str){0};
    int64_t slack_us = tsql_is_offset(column->type) ? DAY_US : 2 * SECOND_US;
    Str above =
        comparison(arena, r, column, ">", value_integer(value.type, value.integer - slack_us));
    Str below =
        comparison(arena, r, column, "<", value_integer(value.type, value.integer + slack_us));
    if (*op != '=') return *op == '>' ? above : below;
    if (!above.len || !below.len) return (Str){0};
    return str_format(arena, "(%.*s AND %.*s)", STR_ARG(above), STR_ARG(below));
}

// Beyond ASCII the server's rules of case and accents are not tarn's, so all such rows are read.
Str remote_test_text(Arena *arena, const Remote *r, const RemoteColumn *column, Str text) {
    if (r->kind != SERVER_POSTGRESQL || !text_is_ascii(text) || memchr(text.ptr, '\0', text.len))
        return (Str){0};
    Builder lower = {.arena = arena};
    builder_map_case(&lower, text, CASE_LOWER);
    Str value = server_value(arena, r, column);
    return str_format(arena,
                      "(lower(rtrim(%.*s) COLLATE \"C\") = %.*s OR %.*s COLLATE \"C\" ~ %.*s)",
                      STR_ARG(value), STR_ARG(quote_string(arena, builder_str(&lower))),
                      STR_ARG(value), STR_ARG(quote_string(arena, STR("[^\x01-\x7F]"))));
}
