#include "table/draft.h"

#include "catalog/delegation.h"

static void close_draft(void *draft) { arena_close(((Draft *)draft)->arena); }

Draft *draft_open(Arena *arena) {
    Draft *draft = CLONE(arena, (Draft){arena_open(NULL), .lock = PTHREAD_MUTEX_INITIALIZER});
    arena_defer(arena, close_draft, draft);
    return draft;
}

const Layout *target_layout(const TableTarget *target) {
    return target->draft ? &target->table->layout : insert_layout(target->insert);
}

int64_t target_rows_before(const TableTarget *target) {
    if (target->draft) return target->draft->rows_before;
    int64_t rows = 0;
    EACH (file, target->table->files) rows += MAX(file->rows, 0);
    return rows;
}

Str target_name_file(const TableTarget *target, Values partition) {
    Draft *draft = target->draft;
    if (!draft) return insert_stage_file(target->insert, partition);
    pthread_mutex_lock(&draft->lock);
    Str name = table_new_file_name(draft->arena, target->table, partition);
    APPEND(draft->arena, &draft->named, name);
    pthread_mutex_unlock(&draft->lock);
    return name;
}

void target_add_files(const TableTarget *target, DataFiles files, const Layout *settled) {
    if (target->draft) {
        target->draft->added = files;
    } else {
        insert_finish(target->insert, files, settled);
    }
}

bool target_remove_file(const TableTarget *target, Transaction *t, Removal removal, Diag *diag) {
    const Table *table = target->table;
    const DataFile *file = &table->files.items[removal.file];
    if (target->draft) {
        APPEND(target->draft->arena, &target->draft->removals, removal);
        return true;
    }
    return removal.masked ? catalog_mask_file(t, table, file, removal.masked, diag)
                          : catalog_remove_file(t, table, file, diag);
}

bool target_add_rewritten(const TableTarget *target, Transaction *t, DataFiles files, Diag *diag) {
    if (target->draft) {
        target->draft->rewritten = files;
        return true;
    }
    Insert *rewrite;
    TRY(catalog_begin_rewrite(t, target->table, &rewrite, diag));
    insert_finish(rewrite, files, insert_layout(rewrite));
    return true;
}
