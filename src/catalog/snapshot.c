// Reads names and tables as they were when the transaction began, however late it asks. The
// records that have followed say what to leave out.
#include "catalog/internal.h"
#include "catalog/publish.h"
#include "store/path.h"

// The first step since the snapshot, of any kind or only a drop, that concerns a table.
static const Step *later_step(const Transaction *t, Str folder, bool only_drop) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (only_drop && step->kind != STEP_DROP) continue;
            if (str_equal(step->target, folder)) return step;
        }
    }
    return NULL;
}

static MUST_USE bool is_table(Transaction *t, Str folder, Arena *arena, bool *out, Diag *diag) {
    const Step *step = later_step(t, folder, false);
    DeltaLog log = lake_table_log(&t->lake, arena, folder);
    Entry first = {0};
    int64_t latest = step ? step->version - 1 : 0;
    if (!step) TRY(store_stat(log.store, delta_commit_path(arena, log.folder, 0), &first, diag));
    if (!step && first.kind == ENTRY_MISSING) TRY(delta_latest_version(&log, arena, &latest, diag));
    *out = latest != NO_VERSION;
    return true;
}

// A folder is a database or a schema, even if no record says so, when it holds a table.
static MUST_USE bool holds_table(Transaction *t, Str folder, ObjectLevel level, Arena *arena,
                                 bool *out, Diag *diag) {
    if (level == LEVEL_TABLE) return is_table(t, folder, arena, out, diag);
    Strs names;
    *out = false;
    TRY(store_list(t->lake.store, folder, arena, &names, diag));
    for (size_t i = 0; i < names.count && !*out; i++) {
        TRY(holds_table(t, path_join(arena, folder, names.items[i]), level + 1, arena, out, diag));
    }
    return true;
}

static Object *add_existing(Transaction *t, Object *parent, Str name) {
    Object *child = object_add_child(t, parent, name);
    child->existed = child->exists = true;
    return child;
}

static void list_recorded(Transaction *t, Object *parent) {
    if (parent->level == LEVEL_SCHEMA) return;
    const json_t *names = t->records.items[0].namespaces;
    if (parent->level == LEVEL_DATABASE) names = json_find(names, parent->name);
    add_existing(t, parent, parent->level == LEVEL_LAKE ? STR("master") : STR("dbo"));
    EACH_MEMBER (member, names) add_existing(t, parent, member_key(member));
}

static bool has_child(const Object *parent, Str name) {
    EACH (child, parent->children) {
        if (str_equal((*child)->name, name)) return true;
    }
    return false;
}

static MUST_USE bool list_children(Transaction *t, Object *parent, Arena *arena, Diag *diag) {
    Strs folders;
    parent->children.count = 0;
    list_recorded(t, parent);
    TRY(store_list(t->lake.store, parent->folder, arena, &folders, diag));
    EACH (spelled, folders) {
        Str folder = path_join(t->arena, parent->folder, *spelled);
        Str name = percent_decode(t->arena, *spelled);
        bool found = has_child(parent, name);
        if (!json_owned(arena, json_of_str(name)))
            continue;  // No script can name what isn't UTF-8.
        if (!found && !holds_table(t, folder, parent->level + 1, arena, &found, diag)) {
            // One unreachable folder must not hide its neighbours. Opening it reports the cause.
            if (diag->code != E_BAD_PATH) return false;
            found = true;
        }
        // Another engine may encode a name differently.
        if (found) add_existing(t, parent, name)->folder = folder;
    }
    return true;
}

static MUST_USE bool load_table(Transaction *t, Object *table, Arena *arena, Diag *diag) {
    DeltaLog log = lake_table_log(&t->lake, arena, table->folder);
    const Step *step = later_step(t, table->folder, false);
    const Step *drop = later_step(t, table->folder, true);
    Entry moved = {0};
    if (drop) TRY(store_stat(log.store, drop->held, &moved, diag));
    if (moved.kind != ENTRY_MISSING) log.folder = drop->held;
    DeltaSnapshot *base = NEW(t->arena, DeltaSnapshot);
    TRY(delta_load(&log, step ? step->version - 1 : LATEST_VERSION, t->arena, base, diag));
    if (base->version == NO_VERSION) return conflict(t, table, "removed", diag);
    table->base = base;
    return true;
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

static MUST_USE bool read_snapshot(Transaction *t, Reading *read, Object *object, Diag *diag) {
    Arena *arena = arena_open(t->arena);
    bool ok = read_locked(t, read, object, arena, diag);
    arena_close(arena);
    return ok;
}

bool snapshot_list(Transaction *t, Object *parent, Diag *diag) {
    parent->listed = parent->listed || read_snapshot(t, list_children, parent, diag);
    return parent->listed;
}

bool snapshot_load(Transaction *t, Object *table, Diag *diag) {
    return table->base || read_snapshot(t, load_table, table, diag);
}

// One that can't finish the last commit, as in a read-only lake, reads the lake from before it.
static MUST_USE bool recover(Transaction *t, Arena *arena, Record *snapshot, Diag *diag) {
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
static MUST_USE bool choose_snapshot(Transaction *t, LockMode mode, Arena *arena, Record *out,
                                     bool *settled, Diag *diag) {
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

static void close_arena(void *arena) { arena_close(arena); }

bool transaction_begin(Arena *arena, Runtime *runtime, Store *store, ParquetReader *reader,
                       Transaction **out, Diag *diag) {
    // A child of `arena` would close before clean-ups that may still use the transaction.
    Arena *own = arena_open(NULL);
    arena_defer(arena, close_arena, own);
    Transaction *t = *out = NEW(own, Transaction);
    t->lake = (Lake){runtime, store, reader};
    t->arena = own;
    t->staging = staging_open(own, &t->lake);
    t->output_addresses = json_owned(own, json_object());
    t->root = (Object){.folder = STR(CATALOG_FOLDER), .existed = true, .exists = true};
    Record *snapshot = PUSH(own, &t->records);
    bool ok = true, settled = false;
    for (LockMode mode = LOCK_SHARED; ok && !settled; mode = LOCK_EXCLUSIVE) {
        Arena *lock = arena_open(own);
        ok = choose_snapshot(t, mode, lock, snapshot, &settled, diag);
        arena_close(lock);
    }
    return ok;
}
