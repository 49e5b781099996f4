// Describes tables and reads their rows, through either driver.
#include "base/utf8.h"
#include "convert/parse.h"
#include "remote/internal.h"

// Such a server is asked for no rows of the table, and whatever stops it counts as its absence.
static bool probe_table(Remote *r, Arena *arena, RemoteName name, RemoteTable *out, Diag *diag) {
    remote_set_sql(r, str_format(arena, "SELECT * FROM %.*s WHERE 1 = 0",
                                 STR_ARG(quote_table(arena, r, name))));
    if (!remote_run(r, r->driver->probe, diag)) {
        if (diag->code == E_REMOTE) diag->code = E_NO_REMOTE_TABLE;
        return false;
    }
    EACH (column, r->columns) {
        column->name = str_copy(arena, column->name);
        column->type_name = str_copy(arena, column->type_name);
        APPEND(arena, &out->columns, *column);
    }
    return true;
}

bool remote_describe(Remote *r, Arena *arena, RemoteName name, RemoteTable *out, Diag *diag) {
    *out = (RemoteTable){.name = name};
    TRY((r->kind == SERVER_POSTGRESQL ? postgres_describe : probe_table)(r, arena, name, out,
                                                                         diag));
    EACH (column, out->columns) {
        if (!column->inferred.kind) column->inferred = column->type;
        column->type.nullable = column->inferred.nullable = true;
    }
    return out->columns.count ||
           FAIL(diag, E_NO_REMOTE_TABLE, NOWHERE, "%.*s has no table named %s",
                STR_ARG(r->server.location), diag_show(remote_name_text(arena, name)).text);
}

bool remote_look_for(Remote *r, Arena *arena, RemoteName name, RemoteTable *out, Diag *diag) {
    return remote_describe(r, arena, name, out, diag) || diag->code == E_NO_REMOTE_TABLE;
}

const RemoteColumn *remote_column(const RemoteTable *table, Str name) {
    const RemoteColumn *found = NULL;
    EACH (column, table->columns) {
        if (str_equal(column->name, name)) return column;
        if (!found && str_equal_fold(column->name, name)) found = column;
    }
    return found;
}

static bool start_read(Remote *r, Str sql, Str table_name, RemoteColumns columns, Diag *diag) {
    remote_set_sql(r, sql);
    r->table_name = str_copy(r->request, table_name);
    r->batch = (Batch){NEW_ARRAY(r->request, Vector, columns.count), columns.count, 0};
    r->reading = true;
    EACH (column, columns) {
        r->batch.columns[r->columns.count] = vector_new(r->request, column->type, BATCH_ROWS);
        APPEND(r->request, &r->columns,
               (RemoteColumn){.name = str_copy(r->request, column->name), .type = column->type});
    }
    return remote_run(r, r->driver->start_read, diag);
}

bool remote_select(Remote *r, RemoteName table, RemoteColumns columns, Str filter, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Builder sql = {.arena = arena};
    EACH (column, columns) {
        Str value = server_value(arena, r, column);
        bool spelled = r->kind == SERVER_POSTGRESQL && r->driver->reads_text &&
                       !type_has_cells(column->type) && !type_is_real(column->type);
        builder_format(&sql, "%s%.*s%s", sql.len ? ", " : "SELECT ", STR_ARG(value),
                       spelled ? "::text" : "");
    }
    if (!columns.count) builder_add(&sql, STR("SELECT 1"));
    builder_format(&sql, " FROM %.*s%s%.*s", STR_ARG(quote_table(arena, r, table)),
                   filter.len ? " WHERE " : "", STR_ARG(filter));
    bool ok = start_read(r, builder_str(&sql), remote_name_text(arena, table), columns, diag);
    arena_close(arena);
    return ok;
}

bool remote_fetch(Remote *r, Batch *out, Diag *diag) {
    arena_reset(r->scratch);
    r->batch.rows = 0;
    for (size_t i = 0; i < r->batch.column_count; i++)
        memset(r->batch.columns[i].valid, 0xFF, BATCH_ROWS / 8);
    TRY(!r->reading || remote_run(r, r->driver->fetch, diag));
    *out = r->batch;
    return true;
}

bool remote_query(Remote *r, Arena *arena, Str sql, size_t width, TextRows *out, Diag *diag) {
    RemoteColumns columns = {0};
    while (columns.count < width) PUSH(arena, &columns)->type = NULLABLE(STRING);
    TRY(start_read(r, sql, STR("the catalog"), columns, diag));
    *out = (TextRows){0};
    for (Batch batch; remote_fetch(r, &batch, diag);) {
        if (!batch.rows) return true;
        for (size_t row = 0; row < batch.rows; row++) {
            Strs *texts = PUSH(arena, out);
            for (const Vector *v = batch.columns; v < batch.columns + width; v++)
                APPEND(arena, texts,
                       vector_is_null(v, row) ? STR("") : str_copy(arena, vector_text(v, row)));
        }
    }
    return false;
}

int64_t number_in(Str text) {
    Int128 n;
    return parse_integer(text, TYPE(INT64), &n) ? 0 : (int64_t)n;
}

bool remote_bad_value(Remote *r, size_t column, const char *what) {
    return FAIL(&r->diag, E_CONVERSION, NOWHERE, "the column %s of %.*s at %.*s holds %s",
                diag_show(r->columns.items[column].name).text, STR_ARG(r->table_name),
                STR_ARG(r->server.location), what);
}

bool remote_keep_text(Remote *r, size_t column, Str text) {
    Vector *v = &r->batch.columns[column];
    if (v->type.kind == TYPE_STRING && utf8_prefix(text, r->cpu) < text.len)
        return remote_bad_value(r, column, "text that is not UTF-8");
    ((Cell *)v->data)[r->batch.rows] =
        cell_make(text.len > CELL_INLINE_BYTES ? str_copy(r->scratch, text) : text);
    return true;
}
