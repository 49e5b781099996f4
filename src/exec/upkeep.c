#include "exec/upkeep.h"

#include "bind/change/change.h"
#include "exec/internal.h"
#include "table/small_files.h"

struct Upkeep {
    Arena *arena;
    LIST(ObjectName) crowded;
};

Upkeep *upkeep_open(Arena *arena) { return CLONE(arena, (Upkeep){.arena = arena_open(arena)}); }

static bool is_noted(const Upkeep *upkeep, ObjectName name) {
    EACH (noted, upkeep->crowded) {
        if (str_equal(noted->table, name.table) && str_equal(noted->schema, name.schema) &&
            str_equal(noted->database, name.database))
            return true;
    }
    return false;
}

void upkeep_note_write(Upkeep *upkeep, const Table *table) {
    ObjectName name = table->name;
    if (is_noted(upkeep, name)) return;
    Arena *arena = upkeep->arena, *scratch = arena_open(arena);
    if (small_files_to_merge(scratch, table).count) {
        APPEND(arena, &upkeep->crowded,
               (ObjectName){str_copy(arena, name.database), str_copy(arena, name.schema),
                            str_copy(arena, name.table)});
    }
    arena_close(scratch);
}

static bool merge_files(Work *work, ObjectName name, Diag *diag) {
    Transaction *t = work->environment.transaction;
    TableTarget target = {.store = work->environment.store};
    transaction_only_rearranges(t);
    TRY(catalog_open_table(t, name, &target.table, diag));
    Table *part = arena_copy(work->arena, target.table, sizeof *part);
    part->files = (DataFiles){0};
    Ints chosen = small_files_to_merge(work->arena, target.table);
    EACH (index, chosen) {
        const DataFile *file = &target.table->files.items[*index];
        TRY(catalog_remove_file(t, target.table, file, diag));
        APPEND(work->arena, &part->files, *file);
    }
    TRY(catalog_begin_insert(t, target.table, &target.insert, diag));
    Job job = {.maker.arena = work->arena};
    APPEND(work->arena, &job.writes,
           (Write){WRITE_TABLE, NOWHERE, name.table, rel_scan(&job.maker, part, NOWHERE),
                   .table = target});
    return work_run(work, &job, diag) && transaction_commit(t, diag);
}

// A failure leaves the files as they were, and the next write tries again.
void upkeep_run(Upkeep *upkeep, Connection *c) {
    if (!upkeep->crowded.count || c->transaction) return;
    for (size_t i = 0; i < upkeep->crowded.count; i++) {
        Work work;
        Diag ignored;
        if (work_begin(c, DIALECT_TSQL, NOWHERE, true, &work, &ignored))
            merge_files(&work, upkeep->crowded.items[i], &ignored);
        arena_close(work.arena);
    }
    arena_reset(upkeep->arena);
    *upkeep = (Upkeep){.arena = upkeep->arena};
}
