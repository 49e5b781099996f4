// Walks the folders that a vacuum cleans.
#include "convert/calendar.h"
#include "store/conditional.h"
#include "store/path.h"
#include "upkeep/sweep.h"

typedef struct {
    Strs files, folders;  // Paths.
} Contents;

// Not every file system's listing tells a link from a file.
static MUST_USE bool find_kind(Sweep *s, Str path, EntryKind *out) {
    Store *store = s->lake->store;
    Entry entry;
    Str address, parent;
    bool leads_inside = store_address(store, path, s->arena, &address, s->diag) &&
                        store_stat(store, path, &entry, s->diag);
    if (!leads_inside) return s->diag->code == E_BAD_PATH;
    TRY(store_address(store, path_parent(path), s->arena, &parent, s->diag));
    if (str_equal(address, path_join(s->arena, parent, path_name(path)))) *out = entry.kind;
    return true;
}

static MUST_USE bool list_contents(Sweep *s, Str folder, Contents *out) {
    FolderEntries entries;
    *out = (Contents){0};
    TRY(runtime_check(s->lake->runtime, s->diag) &&
        store_list_entries(s->lake->store, folder, s->arena, &entries, s->diag));
    EACH (entry, entries) {
        Str path = path_join(s->arena, folder, entry->name);
        if (entry->kind == ENTRY_OTHER) TRY(find_kind(s, path, &entry->kind));
        if (entry->kind == ENTRY_FILE) APPEND(s->arena, &out->files, path);
        if (entry->kind == ENTRY_FOLDER) APPEND(s->arena, &out->folders, path);
    }
    return true;
}

static bool is_log(Str folder) { return str_is(path_name(folder), DELTA_LOG_NAME); }

static bool is_data_folder(Str folder) {
    Str name = path_name(folder);
    return str_is(name, "_change_data") || memchr(name.ptr, '=', name.len);
}

static MUST_USE bool add_half_made(Sweep *s, Str folder, int64_t before_us) {
    Strs names;
    if (lake_in_bucket(s->lake)) return true;
    TRY(store_list(s->lake->store, folder, s->arena, &names, s->diag));
    EACH (name, names) {
        if (!str_starts_with(*name, STR(TEMPORARY_PREFIX))) continue;
        Str path = path_join(s->arena, folder, *name);
        Entry entry;
        TRY(store_stat(s->lake->store, path, &entry, s->diag));
        FoundFile file = {path, entry.size, .modified_us = entry.modified_ns / 1000};
        if (entry.kind == ENTRY_FILE && file.modified_us < before_us)
            APPEND(s->arena, &s->half_made, file);
    }
    return true;
}

static MUST_USE bool add_files(Sweep *s, TableFolder *table, Str folder, bool holds_data) {
    Contents contents;
    TRY(list_contents(s, folder, &contents));
    EACH (inner, contents.folders) {
        if (folder.len > table->path.len && is_log(*inner)) return true;  // Someone's own table.
    }
    Entry *entries = NEW_ARRAY(s->arena, Entry, contents.files.count);
    TRY(store_stat_files(s->lake->store, contents.files, entries, s->diag));
    for (size_t i = 0; i < contents.files.count; i++) {
        if (entries[i].kind != ENTRY_FILE) continue;
        APPEND(s->arena, &table->files,
               (FoundFile){contents.files.items[i], entries[i].size, entries[i].modified_ns / 1000,
                           holds_data});
    }
    EACH (inner, contents.folders) {
        TRY(is_log(*inner) ? add_half_made(s, *inner, INT64_MAX)
                           : add_files(s, table, *inner, holds_data && is_data_folder(*inner)));
    }
    return true;
}

// The same in an object store, where one listing gives all.
static MUST_USE bool add_objects(Sweep *s, TableFolder *table) {
    Blobs objects;
    json_t *passed_over = json_owned(s->arena, json_object());
    TRY(runtime_check(s->lake->runtime, s->diag) &&
        store_list_objects(s->lake->store, table->path, s->arena, &objects, s->diag));
    EACH (object, objects) {
        for (Str up = path_parent(object->key); up.len > table->path.len; up = path_parent(up)) {
            bool is_own = path_parent(up).len == table->path.len;
            if (is_log(up)) json_put(passed_over, is_own ? up : path_parent(up), json_true());
        }
    }
    EACH (object, objects) {
        bool counts = true, lies_as_data = true;
        for (Str up = path_parent(object->key); up.len > table->path.len; up = path_parent(up)) {
            counts &= !json_find(passed_over, up);
            lies_as_data &= is_data_folder(up);
        }
        if (counts)
            APPEND(
                s->arena, &table->files,
                (FoundFile){object->key, object->size, object->modified_ns / 1000, lies_as_data});
    }
    return true;
}

static MUST_USE bool add_tables(Sweep *s, Str folder, ObjectLevel level) {
    if (level == LEVEL_TABLE) {
        TableFolder *table = PUSH(s->arena, &s->folders);
        table->path = folder;
        table->is_spared = s->options->folder.len && !str_equal(folder, s->options->folder);
        return table->is_spared || (lake_in_bucket(s->lake) ? add_objects(s, table)
                                                            : add_files(s, table, folder, true));
    }
    Contents contents;
    TRY(list_contents(s, folder, &contents));
    EACH (inner, contents.folders) TRY(add_tables(s, *inner, level + 1));
    return true;
}

bool survey_lake(Sweep *s) {
    TRY(add_tables(s, STR(CATALOG_FOLDER), LEVEL_LAKE) &&
        add_tables(s, STR(STATE_FOLDER), LEVEL_DATABASE) &&
        store_list(s->lake->store, STR(DROPPED_FOLDER), s->arena, &s->dropped, s->diag));
    if (s->options->folder.len) return true;
    // A job's record is written after its lease has ended.
    return add_half_made(s, STR(JOURNAL_FOLDER), INT64_MAX) &&
           add_half_made(s, STR(COUNTERS_FOLDER), INT64_MAX) &&
           add_half_made(s, STR(SYSTEM_FOLDER "/jobs"), clock_now_us() - DAY_US);
}

bool survey_staging(Sweep *s) {
    Blobs objects;
    json_t *is_old = json_owned(s->arena, json_object());
    TRY(store_list_objects(s->lake->store, STR(STAGING_FOLDER), s->arena, &objects, s->diag));
    EACH (object, objects) {
        Str folder = object->key;
        while (!str_is(path_parent(folder), STAGING_FOLDER)) folder = path_parent(folder);
        json_put(is_old, folder,
                 json_boolean(!json_is_false(json_find(is_old, folder)) &&
                              object->modified_ns / 1000 < s->horizon.time_us));
    }
    EACH_MEMBER (folder, is_old) {
        if (json_is_true(member_value(folder))) APPEND(s->arena, &s->abandoned, member_key(folder));
    }
    return true;
}

static MUST_USE bool measure(Sweep *s, Str path, Waste *waste) {
    Entry entry;
    TRY(store_stat(s->lake->store, path, &entry, s->diag));
    if (entry.kind == ENTRY_FILE) {
        waste->files++;
        waste->bytes += entry.size;
    }
    if (entry.kind != ENTRY_FOLDER) return true;
    Contents contents;
    TRY(list_contents(s, path, &contents));
    EACH (file, contents.files) TRY(measure(s, *file, waste));
    EACH (folder, contents.folders) TRY(measure(s, *folder, waste));
    return true;
}

bool survey_waste(Sweep *s, Waste *waste) { return measure(s, waste->path, waste); }
