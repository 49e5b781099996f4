// Writes the change data feed of a transaction: only its net effect, however it changed the table.
#include "catalog/feed.h"

#include "bind/change/difference.h"
#include "bind/change/tracking.h"

Rel *scan_table_files(Binder *b, const Table *table, Columns columns, DataFiles files) {
    Table *part =
        CLONE(b->arena, (Table){.name = table->name, .folder = table->folder, .columns = columns});
    EACH (file, files) {
        DataFile *bare = PUSH(b->arena, &part->files);
        *bare = *file;
        bare->layout_id = 0;
        if (columns.items != table->columns.items) bare->stats = NULL;
    }
    return rel_scan(b->maker, part, NOWHERE);
}

static const Expr *word(Binder *b, const char *text) {
    return expr_string(b->arena, str_from(text), NOWHERE);
}

static const Expr *choose(Binder *b, const Expr *test, const Expr *yes, const Expr *no) {
    return expr_case(b->arena, TYPE(STRING), EXPRS(b->arena, test, yes, no), NOWHERE);
}

static bool bind_feed(Binder *b, const FileRewrite *rewrite) {
    const Table *table = rewrite->table;
    Ints key;
    TRY(tracked_key(b, table, NOWHERE, &key));
    Rel *gone = scan_table_files(b, table, table->columns, rewrite->removed);
    Rel *came = scan_table_files(b, table, table->columns, rewrite->added);
    Difference d = bind_difference(b, gone, came, key, KEYS_COLLATED);
    APPEND(b->arena, &d.values,
           choose(b, d.is_update,
                  choose(b, d.is_new, word(b, "update_postimage"), word(b, "update_preimage")),
                  choose(b, d.is_new, word(b, "insert"), word(b, "delete"))));
    Write write = {
        .kind = WRITE_PARQUET, .name = object_text(b->arena, table->name), .uncounted = true};
    write.parquet = (ParquetTarget){.store = b->environment->store,
                                    .path = catalog_stage_feed(b->transaction, table, b->arena),
                                    .as_stored = true};
    EACH (column, table->columns) APPEND(b->arena, &write.parquet.columns, *column);
    APPEND(b->arena, &write.parquet.columns,
           (Column){.name = STR(CHANGE_TYPE_COLUMN), .type = TYPE(STRING)});
    write.rows = project_as(b, d.rows, d.values.items, write.parquet.columns);
    APPEND(b->arena, &b->job->writes, write);
    return true;
}

bool bind_feeds(Arena *arena, Environment *environment, Job *out, Diag *diag) {
    Binder *b = binder_open(arena, environment, out, diag);
    FileRewrites rewrites;
    TRY(catalog_rewrites(b->transaction, arena, &rewrites, diag));
    EACH (rewrite, rewrites) TRY(bind_feed(b, rewrite));
    return true;
}
