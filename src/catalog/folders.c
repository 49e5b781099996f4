// Which of the names in a folder of the catalog stand for objects of the snapshot.
#include "base/utf8.h"
#include "catalog/internal.h"
#include "store/path.h"

// A change within this long of the last may leave a folder's time as it was. Some file systems
// count whole seconds.
enum { TICK_US = 50000, COARSE_TICK_US = 2000000, SECOND_NS = 1000000000 };

static MUST_USE bool is_table(Transaction *t, Str folder, Arena *arena, bool *out, Diag *diag) {
    json_t *known = cache_known_tables(t->cache, t->records.items[0].number);
    const JournalStep *step = snapshot_later_step(t, folder);
    *out = step ? !step_creates_table(step) : json_find(known, folder) != NULL;
    if (step || *out) return true;
    DeltaLog log = lake_table_log(&t->lake, arena, folder);
    Entry first;
    int64_t latest = 0;
    TRY(store_stat(log.store, delta_commit_path(arena, log.folder, 0), &first, diag));
    if (first.kind == ENTRY_MISSING) TRY(delta_latest_version(&log, arena, &latest, diag));
    *out = latest != NO_VERSION;
    if (*out) json_put(known, folder, json_true());
    return true;
}

// A folder is a database or a schema, even if no record says so, when it holds an object.
static MUST_USE bool is_object(Transaction *t, Str path, ObjectLevel level, Arena *arena, bool *out,
                               Diag *diag) {
    if (level == LEVEL_TABLE) return is_table(t, path, arena, out, diag);
    if (level == LEVEL_DEFINITION) {
        const JournalStep *step = snapshot_later_step(t, path);
        *out = !step || step->kind == STEP_UNDEFINE;
        return true;
    }
    Strs names;
    *out = false;
    TRY(store_list(t->lake.store, path, arena, &names, diag));
    for (size_t i = 0; i < names.count && !*out; i++) {
        ObjectKey key = key_from_spelling(arena, level, names.items[i]);
        TRY(is_object(t, path_join(arena, path, names.items[i]), key.level, arena, out, diag));
    }
    return true;
}

void folder_list_recorded(const Transaction *t, const Object *parent, NameList *listing) {
    ObjectLevel level = parent->key.level + 1;
    if (level == LEVEL_TABLE) return;
    const json_t *names = t->records.items[0].namespaces;
    if (level == LEVEL_SCHEMA) names = json_find(names, parent->key.name);
    Str built_in = level == LEVEL_DATABASE ? STR("master") : STR("dbo");
    name_list_add_in(listing, (ObjectKey){built_in, .level = level}, parent->folder);
    EACH_MEMBER (member, names)
        name_list_add_in(listing, (ObjectKey){member_key(member), .level = level}, parent->folder);
}

bool folder_names(Transaction *t, Str folder, Arena *arena, Strs *out, Diag *diag) {
    TRY(store_list(t->lake.store, folder, arena, out, diag));
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (step->kind == STEP_UNDEFINE && str_equal(path_parent(step->target), folder)) {
                APPEND(arena, out, path_name(step->target));
            }
        }
    }
    return true;
}

static MUST_USE bool list_name(Transaction *t, const Object *parent, Str spelled, Arena *arena,
                               StoredListing *stored, Diag *diag) {
    NameList *listing = &stored->listing;
    Str path = path_join(arena, parent->folder, spelled);
    ObjectKey key = key_from_spelling(arena, parent->key.level, spelled);
    // No script can name what isn't UTF-8.
    if (utf8_prefix(key.name, t->lake.runtime->cpu) < key.name.len) return true;
    bool found = name_list_find(listing, key) != NOT_LISTED;
    if (!found && !is_object(t, path, key.level, arena, &found, diag)) {
        // One unreachable folder must not hide its neighbours. Opening it reports the cause.
        if (diag->code != E_BAD_PATH) return false;
        found = true;
    }
    if (found) {
        name_list_add(listing, key, path);
    } else {
        APPEND(listing->arena, &stored->passed_over, str_copy(listing->arena, spelled));
    }
    return true;
}

bool folder_list(Transaction *t, Object *parent, Arena *arena, Diag *diag) {
    StoredListing *stored = cache_listing(t->cache, parent->folder);
    arena_reset(stored->listing.arena);
    *stored = (StoredListing){name_list_open(stored->listing.arena),
                              .record = t->records.items[0].number};
    int64_t now_us = clock_now_us();
    Entry folder;
    Strs names;
    TRY(store_stat(t->lake.store, parent->folder, &folder, diag) &&
        folder_names(t, parent->folder, arena, &names, diag));
    folder_list_recorded(t, parent, &stored->listing);
    EACH (spelled, names) TRY(list_name(t, parent, *spelled, arena, stored, diag));
    stored->modified_ns = folder.modified_ns;
    int64_t tick_us = folder.modified_ns % SECOND_NS ? TICK_US : COARSE_TICK_US;
    stored->reusable = folder.modified_ns / 1000 + tick_us < now_us;
    return true;
}

// Another engine makes a table with a new folder, or in one that was passed over.
bool folder_listing_holds(Transaction *t, const Object *parent, bool *out, Diag *diag) {
    const StoredListing *stored = cache_listing(t->cache, parent->folder);
    Entry folder;
    *out = false;
    if (!stored->reusable || stored->record != t->records.items[0].number) return true;
    TRY(store_stat(t->lake.store, parent->folder, &folder, diag));
    Arena *arena = arena_open(t->arena);
    bool changed = folder.modified_ns != stored->modified_ns;
    EACH (spelled, stored->passed_over) {
        ObjectLevel level = key_from_spelling(arena, parent->key.level, *spelled).level;
        if (!changed)
            TRY(is_object(t, path_join(arena, parent->folder, *spelled), level, arena, &changed,
                          diag));
    }
    arena_close(arena);
    *out = !changed;
    return true;
}
