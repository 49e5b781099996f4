// Names and strings in a server's SQL.
#include <ctype.h>

#include "convert/enclose.h"
#include "remote/internal.h"

Str quote_name(Arena *arena, const Remote *r, Str name) {
    return enclosed(arena, r->quote, name, r->quote);
}

Str quote_table(Arena *arena, const Remote *r, RemoteName name) {
    Builder sql = {.arena = arena};
    Str parts[] = {name.database, name.schema, name.table};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].len)
            builder_format(&sql, "%s%.*s", sql.len ? "." : "",
                           STR_ARG(quote_name(arena, r, parts[i])));
    }
    return builder_str(&sql);
}

// With all punctuation escaped, no setting and no driver's own scanner can read it another way.
Str quote_string(Arena *arena, Str text) {
    Builder sql = {.arena = arena};
    builder_add(&sql, STR("E'"));
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = (uint8_t)text.ptr[i];
        builder_format(&sql, isalnum(byte) || byte > 127 ? "%c" : "\\x%02X", byte);
    }
    builder_char(&sql, '\'');
    return builder_str(&sql);
}

Str server_value(Arena *arena, const Remote *r, const RemoteColumn *column) {
    Str name = quote_name(arena, r, column->name);
    return column->cast ? str_format(arena, "%.*s::%s", STR_ARG(name), column->cast) : name;
}

Str sql_primary_key(Arena *arena, const Remote *r, Columns columns, Ints key) {
    Builder sql = {.arena = arena};
    EACH (place, key) {
        builder_add(&sql, sql.len ? STR(", ") : STR("PRIMARY KEY ("));
        builder_add(&sql, quote_name(arena, r, columns.items[*place].name));
    }
    builder_char(&sql, ')');
    return builder_str(&sql);
}

Str sql_create_table(Arena *arena, const Remote *r, RemoteName name, Columns columns, Ints key) {
    Builder sql = {.arena = arena};
    builder_format(&sql, "CREATE TABLE %.*s (", STR_ARG(quote_table(arena, r, name)));
    for (size_t i = 0; i < columns.count; i++) {
        builder_format(&sql, "%s%.*s %.*s%s", i ? ", " : "",
                       STR_ARG(quote_name(arena, r, columns.items[i].name)),
                       STR_ARG(server_type(arena, r, columns.items[i].type)),
                       ints_contain(key, (int)i) ? " NOT NULL" : "");
    }
    if (key.count) builder_format(&sql, ", %.*s", STR_ARG(sql_primary_key(arena, r, columns, key)));
    builder_char(&sql, ')');
    return builder_str(&sql);
}

Str sql_written_columns(Remote *r) {
    Builder sql = {.arena = r->request};
    EACH (column, r->writing.columns)
        builder_format(&sql, "%s%.*s", sql.len ? ", " : "", STR_ARG(column->name));
    return builder_str(&sql);
}

Str sql_pairs(Remote *r, bool of_key, const char *source) {
    Builder sql = {.arena = r->request};
    for (size_t i = 0; i < r->writing.columns.count; i++) {
        Str name = r->writing.columns.items[i].name;
        if (ints_contain(r->writing.key, (int)i) != of_key) continue;
        if (sql.len) builder_add(&sql, of_key ? STR(" AND ") : STR(", "));
        if (of_key && source) builder_format(&sql, "%.*s.", STR_ARG(r->writing.table));
        builder_format(&sql, "%.*s = %s", STR_ARG(name), source ? source : "?");
        if (source) builder_format(&sql, ".%.*s", STR_ARG(name));
    }
    return builder_str(&sql);
}
