// Works out which rows a transaction changed, from the files that it removed and added. So every
// way to change a table feeds its changes, and only their net effect.
#include "catalog/feed.h"

#include "bind/change/tracking.h"
#include "expr/aggregate.h"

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

// Each distinct row, and how many more of it there are now; only where that is not 0.
static Rel *net_rows(Binder *b, const FileRewrite *rewrite, const Expr **gain) {
    static const Function sum = MERGING_AGGREGATE("SUM", "sum($1)::BIGINT", AGAIN);
    Rels sides = {0};
    for (int sign = -1; sign <= 1; sign += 2) {
        Rel *rows = scan_table_files(b, rewrite->table, rewrite->table->columns,
                                     sign < 0 ? rewrite->removed : rewrite->added);
        rel_extend(b->maker, &rows, expr_count(b->arena, sign));
        APPEND(b->arena, &sides, rows);
    }
    Rel *both = rel_set(b->maker, REL_UNION, sides);
    Exprs exprs = fields_exprs(b->arena, both->fields);
    const Expr **last = &exprs.items[exprs.count - 1];
    *last = expr_call(b->arena, &sum, TYPE(INT64), EXPRS(b->arena, *last), NOWHERE);
    Rel *rows = rel_group(b->maker, both, exprs, exprs.count - 1);
    *gain = field_expr(b->arena, rows->fields.items[exprs.count - 1]);
    return rel_filter(b->maker, rows,
                      expr_compare(b->arena, OP_NOT_EQUAL, false, *gain, expr_count(b->arena, 0)));
}

// A key that loses one row and gains one is updated.
static bool bind_is_update(Binder *b, const Table *table, const Expr *gain, Rel **rows,
                           const Expr **out) {
    static const Function gains = {.name = "gains", .sql = "string_agg($1::VARCHAR, ' ')"};
    static const Function is_pair = {.name = "=", .sql = "$1 IN ('-1 1', '1 -1')"};
    Ints key;
    TRY(tracked_key(b, table, NOWHERE, &key));
    *out = expr_bool(b->arena, false);
    if (!key.count) return true;
    Window window = {expr_call(b->arena, &gains, TYPE(STRING), EXPRS(b->arena, gain), NOWHERE),
                     .from = FRAME_START, .to = FRAME_END};
    EACH (place, key)
        APPEND(b->arena, &window.partition,
               b->language->key(&b->typer, field_expr(b->arena, (*rows)->fields.items[*place]),
                                false));
    *out = expr_call(b->arena, &is_pair, TYPE(BOOL),
                     EXPRS(b->arena, rel_window(b->maker, rows, window)), NOWHERE);
    return true;
}

static const Expr *choose(Binder *b, const Expr *test, const Expr *yes, const Expr *no) {
    return expr_case(b->arena, TYPE(STRING), EXPRS(b->arena, test, yes, no), NOWHERE);
}

static bool bind_feed(Binder *b, const FileRewrite *rewrite) {
    static const Function size = {.name = "ABS", .sql = "abs($1)"};
    const Table *table = rewrite->table;
    const Expr *gain, *is_update;
    Rel *rows = net_rows(b, rewrite, &gain);
    Exprs values = fields_exprs(b->arena, rows->fields);
    TRY(bind_is_update(b, table, gain, &rows, &is_update));
    rel_expand(b->maker, &rows,
               expr_call(b->arena, &size, TYPE(INT64), EXPRS(b->arena, gain), NOWHERE));
    const Expr *is_new = expr_compare(b->arena, OP_GREATER, false, gain, expr_count(b->arena, 0));
    values.items[values.count - 1] = choose(
        b, is_update, choose(b, is_new, word(b, "update_postimage"), word(b, "update_preimage")),
        choose(b, is_new, word(b, "insert"), word(b, "delete")));
    Write write = {
        .kind = WRITE_PARQUET, .name = object_text(b->arena, table->name), .uncounted = true};
    write.parquet = (ParquetTarget){.store = b->environment->store,
                                    .path = catalog_stage_feed(b->transaction, table, b->arena),
                                    .as_stored = true};
    EACH (column, table->columns) APPEND(b->arena, &write.parquet.columns, *column);
    APPEND(b->arena, &write.parquet.columns,
           (Column){.name = STR(CHANGE_TYPE_COLUMN), .type = TYPE(STRING)});
    write.rows = project_as(b, rows, values.items, write.parquet.columns);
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
