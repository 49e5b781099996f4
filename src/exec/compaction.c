#include "exec/compaction.h"

#include "exec/rewrite.h"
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
    const Table *table;
    transaction_only_rearranges(t);
    return catalog_open_table(t, name, &table, diag) &&
           rewrite_files(work, table, small_files_to_merge(work->arena, table), &(DataFiles){0},
                         diag) &&
           transaction_commit(t, diag);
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
