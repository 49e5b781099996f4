#include "table/spool.h"

#include "catalog/delegation.h"
#include "store/path.h"

static void remove_spool(void *target) {
    const TableTarget *spool = target;
    (void)!store_remove(spool->store, spool->table->folder, &(Diag){0});
}

bool spool_open(Arena *arena, Transaction *t, Store *store, Columns columns, TableTarget *out,
                Diag *diag) {
    Str folder;
    TRY(catalog_work_folder(t, arena, &folder, diag));
    Table table = {.name.table = STR("#tarn spool"),
                   .folder = path_join(arena, folder, random_uuid(arena)),
                   .columns = columns,
                   .layout = {.distribution = DISTRIBUTION_ROUND_ROBIN, .buckets = 1}};
    *out = (TableTarget){store, CLONE(arena, table), .draft = draft_open(arena)};
    arena_defer(arena, remove_spool, CLONE(arena, *out));
    return true;
}

const Table *spool_table(Arena *arena, const TableTarget *spool) {
    Table *table = table_without_files(arena, spool->table);
    table->files = spool->draft->added;
    return table;
}

static void add_column(Arena *arena, Columns *columns, Type type) {
    APPEND(arena, columns, (Column){str_format(arena, "c%zu", columns->count), .type = type});
}

Columns spool_columns(Arena *arena, const Table *table, bool of_changes) {
    Columns columns = {0};
    if (of_changes) {
        add_column(arena, &columns, NULLABLE(INT64));
        add_column(arena, &columns, TYPE(BOOL));
    }
    EACH (column, table->columns) add_column(arena, &columns, type_nullable(column->type, true));
    return columns;
}
