// #temp tables: Delta tables whose logs are only in memory, and whose files are scratch files.
#include "catalog/internal.h"
#include "store/path.h"

typedef struct {
    Arena *arena;
    Str name;
    StoredTable stored;
} TempTable;

struct TempTables {
    Arena *arena;
    LIST(TempTable *) tables;
    int32_t last_id;
    bool are_shared;
    Store *store;  // With the next, set once they have a folder in an object store.
    Str folder;
};

TempTables *temp_tables_open(Arena *arena) {
    arena = arena_open(arena);
    return CLONE(arena, (TempTables){.arena = arena});
}

void temp_tables_share(TempTables *temp_tables) { temp_tables->are_shared = true; }

void transaction_attach(Transaction *t, TempTables *temp_tables) {
    t->temp_tables = temp_tables;
    t->temp_database = (Object){&t->root,
                                {STR(TEMP_DATABASE), .level = LEVEL_DATABASE},
                                .temporary = true,
                                .existed = true,
                                .now.exists = true};
}

int32_t temp_next_id(TempTables *temp_tables) { return ++temp_tables->last_id; }

static void remove_folder(void *argument) {
    const TempTables *all = argument;
    (void)!store_remove(all->store, all->folder, &(Diag){0});
}

static bool find_folder(Transaction *t, Str *out, Diag *diag) {
    TempTables *all = t->temp_tables;
    *out = STR(SYSTEM_FOLDER "/scratch");
    if (t->lake.runtime->only_checks) return true;
    if (!all->are_shared || !lake_in_bucket(&t->lake))
        return store_scratch_folder(t->lake.store, out, diag);
    if (!all->store) {
        all->store = t->lake.store;
        all->folder = journal_job_folder(all->arena, random_uuid(all->arena));
        arena_defer(all->arena, remove_folder, all);
    }
    *out = all->folder;
    return true;
}

bool temp_list(Transaction *t, Object *parent, Diag *diag) {
    NameList listing = name_list_open(t->arena);
    if (parent->key.level == LEVEL_DATABASE) {
        Str folder;
        TRY(find_folder(t, &folder, diag));
        parent->folder = path_join(t->arena, folder, STR(TEMP_DATABASE));
        name_list_add_in(&listing, (ObjectKey){STR("dbo"), .level = LEVEL_SCHEMA}, parent->folder);
        object_set_listing(t, parent, &listing);
        return true;
    }
    EACH (table, t->temp_tables->tables) {
        name_list_add_in(&listing, (ObjectKey){(*table)->name, .level = LEVEL_TABLE},
                         parent->folder);
    }
    object_set_listing(t, parent, &listing);
    for (size_t i = 0; i < parent->children.count; i++) {
        Object *object = object_child_at(t, parent, i);
        object->stored = &t->temp_tables->tables.items[i]->stored;
        object->base = &object->stored->snapshot;
    }
    return true;
}

static StoredTable *add_table(TempTables *all, Str name) {
    Arena *arena = arena_open(all->arena);
    TempTable *table = NEW(arena, TempTable);
    *table = (TempTable){arena, str_copy(arena, name), stored_table_open(arena)};
    APPEND(all->arena, &all->tables, table);
    return &table->stored;
}

static void remove_table(TempTables *all, const StoredTable *stored) {
    size_t i = 0;
    while (&all->tables.items[i]->stored != stored) i++;
    arena_close(all->tables.items[i]->arena);
    all->tables.items[i] = all->tables.items[--all->tables.count];
}

// A file that can't be removed goes with the scratch folder.
static void remove_path(Transaction *t, Str path) {
    Diag ignored;
    (void)!store_remove(t->lake.store, path, &ignored);
}

// No one can be reading the files that were removed. A masked one is removed and added again.
static void remove_dead_files(Transaction *t, const TableChange *change) {
    json_t *paths = json_owned(t->arena, json_object());
    EACH_JSON (action, change->file_actions) {
        Str removed = json_get_str(json_object_get(action, "remove"), "path");
        if (removed.len) json_put(paths, removed, json_true());
        json_remove(paths, json_get_str(json_object_get(action, "add"), "path"));
    }
    EACH_MEMBER (path, paths) {
        remove_path(t, path_join(t->arena, change->object->folder,
                                 percent_decode(t->arena, member_key(path))));
    }
}

void temp_apply(Transaction *t, const TableChange *change) {
    const Object *object = change->object;
    if (!object->now.exists) {
        remove_table(t->temp_tables, object->stored);
        remove_path(t, object->folder);
        return;
    }
    StoredTable *stored =
        object->stored ? object->stored : add_table(t->temp_tables, object->key.name);
    delta_apply(&stored->snapshot, change->actions);
    json_object_clear(stored->snapshot.tombstones);
    remove_dead_files(t, change);
}
