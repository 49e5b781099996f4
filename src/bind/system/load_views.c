// sys.tarn_loads and sys.tarn_loaded_files: every load keeps its own rows in hidden tables.
#include "bind/system/internal.h"

#define NO_RUNS                                                                                  \
    "SELECT TOP 0 CAST(NULL AS nvarchar(max)) AS table_name, n AS run, CAST(NULL AS datetime2) " \
    "AS as_of, "                                                                                 \
    "CAST(NULL AS nvarchar(max)) AS watermark, n AS inserted, n AS updated, n AS deleted, "      \
    "n AS unchanged, n AS parked, n AS dropped FROM (SELECT CAST(NULL AS bigint) AS n) nothing"

#define NO_FILES                                                                                \
    "SELECT TOP 0 s AS table_name, s AS path, n AS size, t AS modified, n AS [rows], "          \
    "t AS loaded_at FROM (SELECT CAST(NULL AS nvarchar(max)) AS s, CAST(NULL AS bigint) AS n, " \
    "CAST(NULL AS datetime2) AS t) nothing"

static bool add_hidden_rows(Binder *b, const Table *target, const char *suffix, Strs hidden,
                            Rels *out) {
    ObjectName name = {STR(STATE_DATABASE), STR("dbo"),
                       str_format(b->arena, "%.*s-%s", STR_ARG(target->layout.load_id), suffix)};
    EACH (found, hidden) {
        const Table *table;
        if (!str_equal(*found, name.table)) continue;
        TRY(catalog_open_table(b->transaction, name, &table, b->diag));
        Rel *rows = table_scan(b, table, NOWHERE);
        Str label = str_format(b->arena, "%.*s.%.*s", STR_ARG(target->name.schema),
                               STR_ARG(target->name.table));
        Exprs values = EXPRS(b->arena, expr_string(b->arena, label, NOWHERE));
        for (size_t i = 0; i + 1 < out->items[0]->fields.count; i++)
            APPEND(b->arena, &values, field_expr(b->arena, rows->fields.items[i]));
        APPEND(b->arena, out, rel_project(b->maker, rows, values, (Fields){0}));
    }
    return true;
}

bool bind_load_view(Binder *b, Str database, Name name, Rel **out) {
    *out = NULL;
    bool is_runs = str_equal_fold(name.text, STR("tarn_loads"));
    if (!is_runs && !str_equal_fold(name.text, STR("tarn_loaded_files"))) return true;
    Rels parts = {0};
    CatalogEntries entries = {0};
    Strs hidden;
    TRY(bind_query_text(b, database, is_runs ? STR(NO_RUNS) : STR(NO_FILES), name.pos,
                        PUSH(b->arena, &parts)) &&
        list_objects(b, (ObjectName){.database = database}, &entries) &&
        catalog_list(b->transaction, (ObjectName){STR(STATE_DATABASE), STR("dbo"), {0}}, &hidden,
                     b->diag));
    EACH (entry, entries) {
        if (entry->table && entry->table->layout.load_id.len)
            TRY(add_hidden_rows(b, entry->table, is_runs ? "runs" : "files", hidden, &parts));
    }
    *out = rel_set(b->maker, REL_UNION, parts);
    return true;
}
