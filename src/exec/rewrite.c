#include "exec/rewrite.h"

bool rewrite_files(Work *work, const Table *table, Ints chosen, DataFiles *written, Diag *diag) {
    Transaction *t = work->environment.transaction;
    TableTarget target = {work->environment.store, .table = table, .compacts = true};
    Table *part = table_without_files(work->arena, table);
    EACH (index, chosen) {
        TRY(catalog_remove_file(t, table, &table->files.items[*index], diag));
        APPEND(work->arena, &part->files, table->files.items[*index]);
    }
    TRY(catalog_begin_insert(t, table, &target.insert, diag));
    Job job = {.maker.arena = work->arena};
    APPEND(work->arena, &job.writes,
           (Write){WRITE_TABLE, NOWHERE, table->name.table, rel_scan(&job.maker, part, NOWHERE),
                   .table = target});
    TRY(work_run(work, &job, diag));
    *written = insert_files(target.insert);
    return true;
}
