// External tables over another database's tables and views.
#include "bind/external/options.h"
#include "bind/remote/remote.h"
#include "bind/tables/tables.h"

#define INFERRED_PROPERTY "INFERRED"

static bool check_options(Binder *b, Properties options, Pos pos) {
    EACH (option, options) {
        if (words_contain("LOCATION DATA_SOURCE", option->key, false)) continue;
        return FAIL(b->diag, E_BAD_FILE_OPTION, pos,
                    "%.*s is for files, and this data source is a database", STR_ARG(option->key));
    }
    return option_text(options, "LOCATION").ptr ||
           FAIL(b->diag, E_MISSING_FILE_OPTION, pos, "LOCATION is missing");
}

bool define_remote_table(Binder *b, const Statement *s, const DataSource *source,
                         Definition *table) {
    if (s->query) {
        diag_set(b->diag, E_UNSUPPORTED, s->pos,
                 "tarn does not export to a database with CREATE EXTERNAL TABLE AS SELECT");
        diag_hint(b->diag, "Make a table of the query, and PUBLISH it.");
        return false;
    }
    RemoteName name;
    TRY(check_options(b, table->properties, s->pos) &&
        remote_name_parse(b->arena, definition_property(table, "LOCATION"), &name, b->diag));
    if (table->columns.count) return true;
    Remote *r;
    RemoteTable found;
    TRY(data_source_connect(b->arena, b->environment->runtime, source, &r, b->diag) &&
        remote_describe(r, b->arena, name, &found, b->diag));
    EACH (column, found.columns) {
        TRY(add_table_column(b, &table->columns,
                             (Column){.name = column->name, .type = column->inferred}, s->pos));
    }
    APPEND(b->arena, &table->properties, (Property){STR(INFERRED_PROPERTY), STR("TRUE")});
    return true;
}

bool bind_remote_table(Binder *b, const Definition *table, const DataSource *source, Pos pos,
                       Rel **out) {
    RemoteScan scan = {*source, .is_inferred = definition_property(table, INFERRED_PROPERTY).len,
                       b->language, b->typer};
    TRY(remote_name_parse(b->arena, definition_property(table, "LOCATION"), &scan.name, b->diag));
    Rel shape = {.kind = REL_REMOTE, .pos = pos, .remote = CLONE(b->arena, scan)};
    EACH (column, table->columns)
        APPEND(b->arena, &shape.fields, rel_field(b->maker, column->name, column->type));
    *out = rel_new(b->maker, shape, NULL, NULL);
    return true;
}

Str remote_scan_name(Arena *arena, const Rel *scan) {
    if (scan->remote->client_rows) return STR("the client's rows");
    return str_format(arena, "%.*s at %.*s", STR_ARG(remote_name_text(arena, scan->remote->name)),
                      STR_ARG(scan->remote->source.location));
}
