#include "exec/compaction.h"

#include "exec/internal.h"
#include "table/small_files.h"

struct Compaction {
    Arena *arena;
    LIST(ObjectName) crowded;
};

Compaction *compaction_open(Arena *arena) {
    return CLONE(arena, (Compaction){.arena = arena_open(arena)});
}

static bool is_noted(const Compaction *compaction, ObjectName name) {
    EACH (noted, compaction->crowded) {
        if (object_name_equal(*noted, name)) return true;
    }
    return false;
}

void compaction_note_write(Compaction *compaction, const Table *table) {
    ObjectName name = table->name;
    if (is_noted(compaction, name)) return;
    Arena *arena = compaction->arena, *scratch = arena_open(arena);
    if (small_files_to_merge(scratch, table).count) {
        APPEND(arena, &compaction->crowded, object_name_copy(arena, name));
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
void compaction_run(Compaction *compaction, Connection *c) {
    if (!compaction->crowded.count || c->transaction) return;
    for (size_t i = 0; i < compaction->crowded.count; i++) {
        Work work;
        Diag ignored;
        if (work_begin(c, DIALECT_TSQL, NOWHERE, true, &work, &ignored))
            merge_files(&work, compaction->crowded.items[i], &ignored);
        arena_close(work.arena);
    }
    arena_reset(compaction->arena);
    *compaction = (Compaction){.arena = compaction->arena};
}
