// Reads names and tables as they were when the transaction began, however late it asks. The
// records that have followed say what to leave out.
#include "catalog/internal.h"
#include "catalog/publish.h"

const JournalStep *snapshot_later_step(const Transaction *t, Str target) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (str_equal(step->target, target)) return step;
        }
    }
    return NULL;
}

// Changes `*path` if the object has been dropped since. A record that was undone moved nothing.
static MUST_USE bool follow_drop(const Transaction *t, const Object *object, Str *path,
                                 Diag *diag) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (step->kind != STEP_DROP && step->kind != STEP_UNDEFINE) continue;
            if (!str_equal(step->target, object->folder)) continue;
            Entry moved;
            TRY(store_stat(t->lake.store, step->held, &moved, diag));
            if (moved.kind == ENTRY_MISSING) continue;
            *path = step->held;
            return true;
        }
    }
    return true;
}

bool snapshot_log(const Transaction *t, const Object *table, Arena *arena, DeltaLog *out,
                  Diag *diag) {
    *out = lake_table_log(&t->lake, arena, table->folder);
    return follow_drop(t, table, &out->folder, diag);
}

static MUST_USE bool load_table(Transaction *t, Object *table, Arena *arena, Diag *diag) {
    DeltaLog log;
    const JournalStep *step = snapshot_later_step(t, table->folder);
    StoredTable *stored;
    TRY(snapshot_log(t, table, arena, &log, diag));
    TRY(cache_load(t->cache, table->folder, &log, step ? step->version - 1 : LATEST_VERSION,
                   &stored, diag));
    if (stored->snapshot.version == NO_VERSION) return conflict(t, table, "removed", diag);
    table->stored = stored;
    table->base = &stored->snapshot;
    return true;
}

static MUST_USE bool load_definition(Transaction *t, Object *object, Arena *arena, Diag *diag) {
    Str path = object->folder, text;
    return follow_drop(t, object, &path, diag) &&
           store_read(t->lake.store, path, arena, &text, diag) &&
           definition_parse(t, object, text, diag);
}

typedef bool Reading(Transaction *t, Object *object, Arena *arena, Diag *diag);

static MUST_USE bool read_locked(Transaction *t, Reading *read, Object *object, Arena *arena,
                                 Diag *diag) {
    bool locked;
    TRY(journal_lock(&t->lake, LOCK_SHARED, arena, &locked, diag));
    if (!locked) {
        // With no log there is no lock, so the reading stands only if there is still none after it.
        bool ok = read(t, object, arena, diag);
        TRY(journal_lock(&t->lake, LOCK_SHARED, arena, &locked, diag));
        if (!locked) return ok;
    }
    return journal_catch_up(&t->lake, t->arena, &t->records, diag) && read(t, object, arena, diag);
}

bool snapshot_hold(Transaction *t, Arena *arena, Diag *diag) {
    return journal_lock(&t->lake, LOCK_SHARED, arena, &(bool){0}, diag) &&
           journal_catch_up(&t->lake, t->arena, &t->records, diag);
}

static MUST_USE bool read_snapshot(Transaction *t, Reading *read, Object *object, Diag *diag) {
    Arena *arena = arena_open(t->arena);
    bool ok = read_locked(t, read, object, arena, diag);
    arena_close(arena);
    return ok;
}

bool snapshot_list(Transaction *t, Object *parent, Diag *diag) {
    if (parent->listing.arena) return true;
    if (parent->temporary) return temp_list(t, parent, diag);
    bool holds;
    TRY(folder_listing_holds(t, parent, &holds, diag));
    if (!holds) TRY(read_snapshot(t, folder_list, parent, diag));
    object_set_listing(t, parent, &cache_listing(t->cache, parent->folder)->listing);
    return true;
}

bool snapshot_load(Transaction *t, Object *object, Diag *diag) {
    TRY(lease_without_record(t, diag));
    return read_snapshot(t, object->key.level == LEVEL_TABLE ? load_table : load_definition, object,
                         diag);
}

// One that can't finish the last commit, as in a read-only lake, reads the lake from before it.
static MUST_USE bool recover(Transaction *t, Arena *arena, JournalRecord *snapshot, Diag *diag) {
    Diag failure;
    bool recovered = publish_recover(&t->lake, snapshot, arena, &failure), pending;
    TRY(journal_read_last(&t->lake, t->arena, snapshot, diag));
    if (recovered) return true;
    TRY(publish_is_pending(&t->lake, snapshot, arena, &pending, diag));
    if (!pending) return true;
    runtime_warn(t->lake.runtime,
                 "the last job is not yet published, so its changes don't show: %s",
                 failure.message);
    return journal_read(&t->lake, snapshot->number - 1 - snapshot->undoes, t->arena, snapshot,
                        diag);
}

// `*settled` is false if recovery is needed, and the lock is not enough for it.
static MUST_USE bool choose_snapshot(Transaction *t, LockMode mode, Arena *arena,
                                     JournalRecord *out, bool *settled, Diag *diag) {
    bool locked, pending;
    *settled = true;
    TRY(journal_lock(&t->lake, mode, arena, &locked, diag));
    if (!locked) return journal_read(&t->lake, 0, t->arena, out, diag);
    TRY(journal_read_last(&t->lake, t->arena, out, diag));
    if (mode == LOCK_EXCLUSIVE) return recover(t, arena, out, diag);
    TRY(publish_is_pending(&t->lake, out, arena, &pending, diag));
    *settled = !pending;
    return true;
}

bool snapshot_choose(Transaction *t, Diag *diag) {
    JournalRecord *snapshot = PUSH(t->arena, &t->records);
    bool ok = true, settled = false;
    for (LockMode mode = LOCK_SHARED; ok && !settled; mode = LOCK_EXCLUSIVE) {
        Arena *lock = arena_open(t->arena);
        ok = choose_snapshot(t, mode, lock, snapshot, &settled, diag) &&
             (!settled || lease_snapshot(t, diag));
        arena_close(lock);
    }
    return ok && lease_without_record(t, diag);
}
