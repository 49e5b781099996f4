#include "exec/upkeep.h"

#include "exec/internal.h"
#include "table/small_files.h"

struct Upkeep {
    Arena *arena;
    LIST(ObjectName) crowded;
};

Upkeep *upkeep_open(Arena *arena) { return CLONE(arena, (Upkeep){.arena = arena_open(arena)}); }

static bool is_noted(const Upkeep *upkeep, ObjectName name) {
    EACH (noted, upkeep->crowded) {
        if (object_name_equal(*noted, name)) return true;
    }
    return false;
}

void upkeep_note_write(Upkeep *upkeep, const Table *table) {
    ObjectName name = table->name;
    if (is_noted(upkeep, name)) return;
    Arena *arena = upkeep->arena, *scratch = arena_open(arena);
    if (small_files_to_merge(scratch, table).count) {
        APPEND(arena, &upkeep->crowded, object_name_copy(arena, name));
    }
    arena_close(scratch);
}

static bool merge_files(Work *work, ObjectName name, Diag *diag) {
    Transaction *t = work->environment.transaction;
    TableTarget target = {.store = work->environment.store};
    transaction_only_rearranges(t);
    TRY(catalog_open_table(t, name, &target.table, diag));
    Table *part = table_without_files(work->arena, target.table);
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
