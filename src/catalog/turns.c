#include "catalog/turns.h"

#include <stdlib.h>

#include "catalog/internal.h"

static int compare_folders(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

Strs turns_needed(const Transaction *t, Arena *arena) {
    Strs folders = {0};
    EACH (each, t->touched) {
        const Object *object = *each;
        if (object->key.level == LEVEL_TABLE && object->existed && !object->temporary)
            APPEND(arena, &folders, str_copy(arena, object->folder));
    }
    if (folders.count) qsort(folders.items, folders.count, sizeof(Str), compare_folders);
    return folders;
}

// Two names may lead to one folder, and a second lock on it would wait for the first.
static MUST_USE bool await_folders(Store *store, Runtime *runtime, Strs folders, LockMode mode,
                                   Arena *arena, Diag *diag) {
    json_t *locked = json_owned(arena, json_object());
    EACH (folder, folders) {
        Str address;
        LockResult result;
        TRY(store_address(store, *folder, arena, &address, diag));
        if (json_find(locked, address)) continue;
        json_put(locked, address, json_true());
        TRY(store_await_lock(store, *folder, mode, runtime, arena, &result, diag));
    }
    return true;
}

bool turns_take(Store *store, Runtime *runtime, Strs folders, Arena *arena, Diag *diag) {
    return await_folders(store, runtime, folders, LOCK_EXCLUSIVE, arena, diag);
}

static void end_turns(void *turns) { arena_close(turns); }

void transaction_hold_turns(Transaction *t, Arena *turns) {
    t->has_turns = true;
    arena_defer(t->arena, end_turns, turns);
}

static MUST_USE bool any_is_taken(Store *store, Strs folders, Arena *arena, bool *out, Diag *diag) {
    LockResult result = LOCK_TAKEN;
    Arena *probe = arena_open(arena);
    for (size_t i = 0; i < folders.count && result != LOCK_BUSY; i++, arena_reset(probe))
        TRY(store_lock(store, folders.items[i], LOCK_SHARED, probe, &result, diag));
    *out = result == LOCK_BUSY;
    return true;
}

// A turn that begins after the look has its snapshot wait for the journal, and so sees this commit.
// A job that did have to wait keeps the next turn from beginning, so it waits only once.
bool turns_lock_journal(Transaction *t, Arena *arena, Diag *diag) {
    const Lake *lake = &t->lake;
    Strs folders = t->has_turns ? (Strs){0} : turns_needed(t, arena);
    if (lake_in_bucket(lake))
        return await_folders(lake->store, lake->runtime, folders, LOCK_SHARED, arena, diag);
    Arena *first_try = arena_open(arena);
    bool taken;
    TRY(lake_lock_exclusively(lake, STR(JOURNAL_FOLDER), first_try, diag) &&
        any_is_taken(lake->store, folders, first_try, &taken, diag));
    if (!taken) return true;
    arena_close(first_try);
    return await_folders(lake->store, lake->runtime, folders, LOCK_SHARED, arena, diag) &&
           lake_lock_exclusively(lake, STR(JOURNAL_FOLDER), arena, diag);
}
