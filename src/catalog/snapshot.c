// Reads names and tables as they were when the transaction began, however late it asks. The
// records that have followed say what to leave out.
#include "catalog/head.h"
#include "catalog/internal.h"
#include "catalog/publish.h"
#include "delta/ending.h"
#include "store/leases.h"
#include "store/path.h"

const JournalStep *snapshot_later_step(const Transaction *t, Str target) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (str_equal(step->target, target)) return step;
        }
    }
    return NULL;
}

bool snapshot_news(const Transaction *t, size_t known, Str path) {
    for (size_t i = known; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (path_within(step->target, path)) return true;
        }
    }
    return false;
}

static int64_t last_vacuum(const Transaction *t) {
    return t->records.items[t->records.count - 1].vacuumed.at;
}

// What a snapshot from before a vacuum reads may be older than all that the vacuum keeps, so the
// next transaction must not go on from it either.
void snapshot_heed_vacuums(Transaction *t) {
    bool is_later = last_vacuum(t) != t->records.items[0].vacuumed.at;
    cache_heed_vacuum(t->cache, is_later ? -last_vacuum(t) : last_vacuum(t));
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
    table->stored = NULL;
    table->base = NULL;
    if (step && step_creates_table(step)) return true;
    snapshot_heed_vacuums(t);
    TRY(snapshot_log(t, table, arena, &log, diag));
    TRY(cache_load(t->cache, table->folder, &log, step ? step->version - 1 : LATEST_VERSION,
                   &stored, diag));
    const DeltaSnapshot *state = &stored->snapshot;
    // An ended log that was put by hand in a lake which has none says so when it is opened.
    if (state->version == NO_VERSION ||
        (lookup_is_lazy(t) && delta_protocol_ends_table(state->protocol)))
        return true;
    table->stored = stored;
    table->base = state;
    return true;
}

// The file comes first: without a lock, it may be replaced as soon as the old one has been kept.
static MUST_USE bool load_definition(Transaction *t, Object *object, Arena *arena, Diag *diag) {
    Str path = object->folder, text;
    Fetched file;
    object->now.definition = NULL;
    TRY(store_fetch(t->lake.store, path, arena, &file, diag) &&
        follow_drop(t, object, &path, diag));
    text = file.bytes;
    if (!file.exists || !str_equal(path, object->folder))
        TRY(store_read(t->lake.store, path, arena, &text, diag));
    return definition_parse(t, object, text, diag);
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

// What was read stands, even a failure, unless a record that was not known has a bearing on it.
// Once one has touched a table, its version is settled.
static MUST_USE bool read_unlocked(Transaction *t, Reading *read, Object *object, Arena *arena,
                                   Diag *diag) {
    for (;; arena_reset(arena)) {
        size_t known = t->records.count;
        int64_t vacuum = last_vacuum(t);
        bool settled = object->key.level == LEVEL_TABLE && snapshot_later_step(t, object->folder);
        Diag failure = {0};
        bool ok = read(t, object, arena, &failure);
        if (!journal_catch_up(&t->lake, t->arena, &t->records, diag)) break;
        if (vacuum != last_vacuum(t) || (!settled && snapshot_news(t, known, object->folder)))
            continue;
        if (ok) return true;
        *diag = failure;
        break;
    }
    object->stored = NULL;
    object->base = NULL;
    object->now.definition = NULL;
    return false;
}

bool snapshot_hold(Transaction *t, Arena *arena, Diag *diag) {
    return journal_lock(&t->lake, LOCK_SHARED, arena, &(bool){0}, diag) &&
           journal_catch_up(&t->lake, t->arena, &t->records, diag);
}

static MUST_USE bool read_snapshot(Transaction *t, Reading *read, Object *object, Diag *diag) {
    Arena *arena = arena_open(t->arena);
    bool ok =
        (lake_in_bucket(&t->lake) ? read_unlocked : read_locked)(t, read, object, arena, diag);
    arena_close(arena);
    return ok;
}

bool snapshot_list(Transaction *t, Object *parent, Diag *diag) {
    if (parent->listing.arena && !parent->unexamined) return true;
    if (parent->temporary) return temp_list(t, parent, diag);
    if (lookup_is_lazy(t)) return lookup_list(t, parent, NULL, diag);
    bool holds;
    TRY(folder_listing_holds(t, parent, &holds, diag));
    if (!holds) TRY(read_snapshot(t, folder_list, parent, diag));
    object_set_listing(t, parent, &cache_listing(t->cache, parent->folder)->listing);
    return true;
}

bool snapshot_list_like(Transaction *t, Object *parent, ObjectKey wanted, Diag *diag) {
    return !parent->temporary && lookup_is_lazy(t) ? lookup_list(t, parent, &wanted, diag)
                                                   : snapshot_list(t, parent, diag);
}

bool snapshot_find_table(Transaction *t, Object *table, Diag *diag) {
    return lease_without_record(t, diag) && read_snapshot(t, load_table, table, diag);
}

bool snapshot_load(Transaction *t, Object *object, Diag *diag) {
    if (object->key.level != LEVEL_TABLE)
        return lease_without_record(t, diag) && read_snapshot(t, load_definition, object, diag);
    return snapshot_find_table(t, object, diag) &&
           (object->stored || conflict(t, object, "removed", diag));
}

static MUST_USE bool read_last_record(Transaction *t, JournalRecord *out, Diag *diag) {
    return journal_read_last(&t->lake, cache_record(t->cache), t->arena, out, diag);
}

// One that can't finish the last commit, as in a read-only lake, reads the lake from before it. In
// an object store a young one most likely belongs to a job that is about to finish it.
static MUST_USE bool step_back(Transaction *t, const Diag *failure, JournalRecord *snapshot,
                               Diag *diag) {
    enum { YOUNG_US = 30000000 };
    if (!lake_in_bucket(&t->lake) ||
        store_lake_time_us(t->lake.store) - snapshot->time_us > YOUNG_US) {
        runtime_warn(t->lake.runtime,
                     "the last job is not yet published, so its changes don't show: %s",
                     failure->message);
    }
    return journal_read(&t->lake, snapshot->number - 1 - snapshot->undoes, t->arena, snapshot,
                        diag);
}

static MUST_USE bool recover(Transaction *t, Arena *arena, JournalRecord *snapshot, Diag *diag) {
    Diag failure;
    bool recovered = publish_recover(&t->lake, snapshot, arena, &failure), pending;
    TRY(read_last_record(t, snapshot, diag));
    if (recovered) return true;
    TRY(publish_is_pending(&t->lake, snapshot, arena, &pending, diag));
    return !pending || step_back(t, &failure, snapshot, diag);
}

// Others may go on committing, so the snapshot is the head, and not the last record.
static MUST_USE bool choose_unlocked(Transaction *t, Arena *arena, JournalRecord *out, Diag *diag) {
    Diag failure;
    Head head;
    bool pending;
    TRY(read_last_record(t, out, diag) && publish_is_pending(&t->lake, out, arena, &pending, diag));
    if (out->owes && !publish_owed(&t->lake, arena, &failure))
        runtime_warn(t->lake.runtime, "an earlier job's output is not in place: %s",
                     failure.message);
    if (!pending) return true;
    if (!publish_recover(&t->lake, out, arena, &failure)) return step_back(t, &failure, out, diag);
    TRY(head_read(&t->lake, t->arena, &head, diag));
    *out = head.record;
    return true;
}

// `*settled` is false if recovery is needed, and the lock is not enough for it.
static MUST_USE bool choose_snapshot(Transaction *t, LockMode mode, Arena *arena,
                                     JournalRecord *out, bool *settled, Diag *diag) {
    bool locked, pending;
    *settled = true;
    TRY(journal_lock(&t->lake, mode, arena, &locked, diag));
    if (!locked) return journal_read(&t->lake, 0, t->arena, out, diag);
    TRY(read_last_record(t, out, diag));
    if (mode == LOCK_EXCLUSIVE) return recover(t, arena, out, diag);
    TRY(publish_is_pending(&t->lake, out, arena, &pending, diag));
    *settled = !pending;
    return true;
}

bool snapshot_choose(Transaction *t, Diag *diag) {
    JournalRecord *snapshot = PUSH(t->arena, &t->records);
    bool ok = true, settled = lake_in_bucket(&t->lake);
    if (settled) {
        Arena *arena = arena_open(t->arena);
        lease_begin(t);
        ok = choose_unlocked(t, arena, snapshot, diag);
        t->began_us = store_lake_time_us(t->lake.store);
        arena_close(arena);
    }
    for (LockMode mode = LOCK_SHARED; ok && !settled; mode = LOCK_EXCLUSIVE) {
        Arena *lock = arena_open(t->arena);
        ok = choose_snapshot(t, mode, lock, snapshot, &settled, diag) &&
             (!settled || lease_snapshot(t, diag));
        arena_close(lock);
    }
    return ok && lease_without_record(t, diag);
}
