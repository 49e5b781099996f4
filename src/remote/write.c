// Spells rows out for a driver to insert, update or delete. The server reads each value into its
// column's own type, so a table that someone else defined takes them too.
#include "convert/format.h"
#include "convert/tsql_time.h"
#include "remote/internal.h"

bool remote_start_write(Remote *r, Act act, RemoteName table, Columns columns, Ints key,
                        Diag *diag) {
    remote_set_sql(r, STR(""));
    r->writing = (Writing){.act = act, .table = quote_table(r->request, r, table)};
    EACH (column, columns) {
        APPEND(r->request, &r->writing.columns,
               (Column){.name = quote_name(r->request, r, column->name), .type = column->type});
    }
    EACH (place, key) APPEND(r->request, &r->writing.key, *place);
    return remote_run(r, r->driver->start_write, diag);
}

static char *spell(char *out, const Value *value) {
    Type type = value->type;
    if (tsql_is_temporal(type)) return tsql_format_time(out, value, ' ');
    if (type_is_real(type)) return format_real_shortest(out, value->real, type.kind);
    return type.scale ? format_decimal(out, value->integer, type.scale, false)
                      : format_integer(out, value->integer);
}

static bool spell_cell(Remote *r, const Column *column, Value value, Str *out, Diag *diag) {
    if (value.null) return true;
    char room[2 * FORMAT_BYTES];
    value.type = column->type;
    Str text = value.text;
    if (!type_has_cells(value.type) || tsql_is_offset(value.type)) {
        text = (Str){room, (size_t)(spell(room, &value) - room)};
    } else if (r->kind == SERVER_POSTGRESQL && value.type.kind == TYPE_STRING &&
               memchr(text.ptr, '\0', text.len)) {
        return FAIL(diag, E_CONVERSION, NOWHERE,
                    "the column %.*s holds %s, but PostgreSQL's text cannot have the character 0",
                    STR_ARG(column->name), diag_show(text).text);
    }
    *out = (Str){arena_copy(r->scratch, text.ptr, text.len), text.len};
    return true;
}

bool remote_write(Remote *r, const Vector *columns, size_t first, size_t end, Diag *diag) {
    size_t width = r->writing.columns.count, count = (end - first) * width;
    arena_reset(r->scratch);
    r->cells = (Strs){NEW_ARRAY(r->scratch, Str, count), count, count};
    Str *cell = r->cells.items;
    for (size_t row = first; row < end; row++) {
        for (size_t i = 0; i < width; i++)
            TRY(spell_cell(r, &r->writing.columns.items[i], vector_get(&columns[i], row), cell++,
                           diag));
    }
    return remote_run(r, r->driver->write, diag);
}
