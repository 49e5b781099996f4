// Finds names where what is dropped stays in its place, as in an object store. A name in a folder
// then proves nothing, and looking into one takes requests, so only those that are asked for are.
#include <limits.h>

#include "base/utf8.h"
#include "catalog/internal.h"
#include "delta/ending.h"
#include "store/path.h"

// A name in the parent's folder.
typedef struct {
    ObjectKey key;
    Str path;
    bool exists;
} Candidate;
typedef LIST(Candidate) Candidates;

bool lookup_is_lazy(const Transaction *t) {
    return t->records.items[0].keeps_logs || lake_in_bucket(&t->lake);
}

static bool existed_before(const JournalStep *step) {
    return step->kind != STEP_DEFINE && !step_creates_table(step);
}

static MUST_USE bool probe_object(const Transaction *t, Str path, ObjectLevel level, Arena *arena,
                                  bool *out, Diag *diag) {
    const JournalStep *step = snapshot_later_step(t, path);
    *out = step && existed_before(step);
    if (step) return true;
    if (level == LEVEL_TABLE) {
        DeltaLog log = lake_table_log(&t->lake, arena, path);
        return delta_find_end(&log, arena, &(int64_t){0}, out, diag);
    }
    if (level == LEVEL_DEFINITION) {
        Fetched file;
        TRY(store_fetch(t->lake.store, path, arena, &file, diag));
        *out = file.exists && !definition_is_dropped(file.bytes);
        return true;
    }
    // A folder is a database or a schema, even if no record says so, when it holds an object.
    Strs names;
    TRY(store_list(t->lake.store, path, arena, &names, diag));
    for (size_t i = 0; i < names.count && !*out; i++) {
        ObjectKey key = key_from_spelling(arena, level, names.items[i]);
        TRY(probe_object(t, path_join(arena, path, names.items[i]), key.level, arena, out, diag));
    }
    return true;
}

typedef struct {
    const Transaction *transaction;
    Candidates candidates;
} Probing;

static bool probe_nth(void *context, size_t index, Arena *arena, Diag *diag) {
    const Probing *p = context;
    Candidate *c = &p->candidates.items[index];
    if (probe_object(p->transaction, c->path, c->key.level, arena, &c->exists, diag)) return true;
    // One unreachable folder must not hide its neighbours. Opening it reports the cause.
    return c->exists = diag->code == E_BAD_PATH;
}

// What a later record has touched was as that says. Only a namespace must be looked into again.
static MUST_USE bool probe_all(Transaction *t, Candidates candidates, Arena *arena, Diag *diag) {
    bool again = candidates.count;
    while (again) {
        size_t known = t->records.count;
        TRY(store_run_errands(t->lake.store, candidates.items[0].path, candidates.count, probe_nth,
                              &(Probing){t, candidates}, arena, diag));
        Arena *lock = arena_open(arena);
        TRY(snapshot_hold(t, lock, diag));
        arena_close(lock);
        again = false;
        EACH (c, candidates) {
            const JournalStep *step = snapshot_later_step(t, c->path);
            if (step) c->exists = existed_before(step);
            again |= c->key.level < LEVEL_TABLE && snapshot_news(t, known, c->path);
        }
    }
    return true;
}

// A table that is asked for by name is nearly always opened next, so it is read at once.
static MUST_USE bool try_table(Transaction *t, Object *parent, ObjectKey key, Str path, bool *found,
                               Diag *diag) {
    const JournalStep *step = snapshot_later_step(t, path);
    Object table = {parent, key, .folder = path};
    *found = false;
    if (step && !existed_before(step)) return true;
    bool loaded = snapshot_find_table(t, &table, diag);
    ErrorCode code = diag->code;
    TRY(loaded || code == E_CORRUPT || code == E_UNSUPPORTED || code == E_LIMIT ||
        code == E_BAD_PATH);
    *found = !loaded || table.stored;
    if (!*found) return true;
    Object *object = object_add_stored(t, parent, key, path);
    object->stored = table.stored;
    object->base = table.base;
    return true;
}

static void open_listing(Transaction *t, Object *parent) {
    if (parent->listing.arena) return;
    NameList listing = name_list_open(t->arena);
    folder_list_recorded(t, parent, &listing);
    object_set_listing(t, parent, &listing);
    parent->unexamined = CLONE(t->arena, (Unexamined){.done = json_owned(t->arena, json_object())});
}

static bool is_examined(const Object *parent, Str spelled) {
    return json_find(parent->unexamined->done, spelled);
}

static void mark_examined(Object *parent, Str spelled) {
    json_put(parent->unexamined->done, spelled, json_true());
}

// Spares the listing of the folder where a name is spelled just as tarn has stored it.
static MUST_USE bool try_exact(Transaction *t, Object *parent, ObjectKey key, bool *found,
                               Diag *diag) {
    Str spelled = key_spelling(t->arena, key);
    int place = name_list_find(&parent->listing, key);
    *found = place != NOT_LISTED && (key.level >= LEVEL_TABLE || str_equal(spelled, key.name));
    if (*found || key.level != LEVEL_TABLE || parent->unexamined->listed || !key.name.len ||
        spelled.len > NAME_MAX || is_examined(parent, spelled))
        return true;
    TRY(try_table(t, parent, key, path_join(t->arena, parent->folder, spelled), found, diag));
    mark_examined(parent, spelled);
    return true;
}

static MUST_USE bool read_names(Transaction *t, Object *parent, Diag *diag) {
    Unexamined *rest = parent->unexamined;
    if (rest->listed) return true;
    Arena *lock = arena_open(t->arena);
    // Nothing leaves a folder of an object store but what has long been dropped.
    TRY((lake_in_bucket(&t->lake) || snapshot_hold(t, lock, diag)) &&
        folder_names(t, parent->folder, t->arena, &rest->names, diag));
    arena_close(lock);
    rest->listed = true;
    return true;
}

static MUST_USE bool examine(Transaction *t, Object *parent, Str wanted, Arena *arena, Diag *diag) {
    Candidates candidates = {0};
    EACH (spelled, parent->unexamined->names) {
        ObjectKey key = key_from_spelling(arena, parent->key.level, *spelled);
        // No script can name what isn't UTF-8.
        if (utf8_prefix(key.name, t->lake.runtime->cpu) < key.name.len ||
            (wanted.ptr && !str_equal_fold(key.name, wanted)) || is_examined(parent, *spelled))
            continue;
        Str path = path_join(arena, parent->folder, *spelled);
        if (name_list_find(&parent->listing, key) != NOT_LISTED) {
            name_list_add(&parent->listing, key, path);
        } else {
            APPEND(arena, &candidates, (Candidate){key, .path = path});
        }
    }
    TRY(probe_all(t, candidates, arena, diag));
    EACH (c, candidates) {
        mark_examined(parent, path_name(c->path));
        if (c->exists) object_add_stored(t, parent, c->key, c->path);
    }
    return true;
}

bool lookup_list(Transaction *t, Object *parent, const ObjectKey *wanted, Diag *diag) {
    bool found = false;
    open_listing(t, parent);
    if (!parent->unexamined) return true;
    if (wanted) TRY(try_exact(t, parent, *wanted, &found, diag));
    if (found) return true;
    Arena *arena = arena_open(t->arena);
    bool ok = read_names(t, parent, diag) &&
              examine(t, parent, wanted ? wanted->name : (Str){0}, arena, diag);
    arena_close(arena);
    if (ok && !wanted) parent->unexamined = NULL;
    return ok;
}
