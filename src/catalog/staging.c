#include "catalog/staging.h"

#include <limits.h>
#include <pthread.h>

#include "delta/ending.h"
#include "store/path.h"

// A file in the job's folder with this prefix holds the address of one staged elsewhere.
#define NOTE_PREFIX "elsewhere-"

enum { LONGEST_SHOWN_NAME = 200, LONGEST_TEXT_IN_RECORD = 32 << 10 };

// The folders from `leaf` up to, but not with, `kept`.
typedef struct {
    Str leaf, kept;
} MadeFolders;

typedef struct {
    Str from, to;
} Link;

struct Staging {
    const Lake *lake;
    Arena *arena;
    Str folder;  // Empty until it is claimed.
    uint64_t volume;
    int files;
    LIST(MadeFolders) made;
    json_t *unsynced;  // The set of folders, by address, with names that the commit relies on.
    LIST(Link) links;  // Still to be made.
    bool kept;
    bool owns_folder;  // It may hold something, and no record needs it.

    pthread_mutex_t mutex;  // Guards the rest.
    Arena *data_arena;
    json_t *data_files;  // By lake path: whether the commit names it.
};

static MUST_USE bool remove_with_notes(Store *store, Str folder, Arena *arena, Diag *diag) {
    Strs names;
    TRY(store_list(store, folder, arena, &names, diag));
    EACH (name, names) {
        if (!str_starts_with(*name, STR(NOTE_PREFIX))) continue;
        Str address;
        TRY(store_read(store, path_join(arena, folder, *name), arena, &address, diag));
        if (store_is_address(address) &&
            str_starts_with(path_name(address), STR(TEMPORARY_PREFIX))) {
            TRY(store_remove(store, store_path_at(arena, address), diag));
        }
    }
    return store_remove(store, folder, diag);
}

void staging_remove(const Lake *lake, Str folder) {
    Arena *arena = arena_open(NULL);
    Diag ignored;
    (void)!remove_with_notes(lake->store, folder, arena, &ignored);
    arena_close(arena);
}

static void remove_data_files(Staging *s) {
    Diag ignored;
    Strs objects = {0};
    EACH_MEMBER (file, s->data_files) {
        if (s->kept && json_is_true(member_value(file))) continue;
        Str path = member_key(file);
        if (store_is_remote(s->lake->store, path)) {
            APPEND(s->arena, &objects, path);
        } else if (store_remove(s->lake->store, path, &ignored) && lake_holds_objects_at(path)) {
            store_prune(s->lake->store, path_parent(path), STR("/"));
        }
    }
    if (objects.count) (void)!store_remove_files(s->lake->store, objects, &ignored);
}

static void close_staging(void *argument) {
    Staging *s = argument;
    remove_data_files(s);
    if (s->owns_folder) staging_remove(s->lake, s->folder);
    for (size_t i = s->made.count; !s->kept && i--;) {
        store_prune(s->lake->store, s->made.items[i].leaf, s->made.items[i].kept);
    }
    json_decref(s->data_files);
    arena_close(s->data_arena);
    arena_close(s->arena);
}

Staging *staging_open(Arena *arena, const Lake *lake) {
    Staging *s = CLONE(arena, (Staging){.lake = lake,
                                        .arena = arena_open(NULL),
                                        .data_arena = arena_open(NULL),
                                        .data_files = json_object()});
    s->unsynced = json_owned(s->arena, json_object());
    pthread_mutex_init(&s->mutex, NULL);
    arena_defer(arena, close_staging, s);
    return s;
}

// The nearest thing at or above `path` that exists; an empty path if the lake does not.
static MUST_USE bool find_existing(Staging *s, Str *path, Entry *entry, Diag *diag) {
    for (;; *path = path_parent(*path)) {
        TRY(store_stat(s->lake->store, *path, entry, diag));
        if (entry->kind != ENTRY_MISSING) return true;
        if (path->len <= 1) break;
    }
    path->len = 0;
    return true;
}

bool staging_expect_folder(Staging *s, Str folder, Diag *diag) {
    if (s->lake->runtime->only_checks || store_is_remote(s->lake->store, folder)) return true;
    Str kept = folder;
    Entry entry;
    TRY(find_existing(s, &kept, &entry, diag));
    if (kept.len < folder.len) APPEND(s->arena, &s->made, (MadeFolders){folder, kept});
    return true;
}

// The last record's folder may hold what is still to be published. No dead job adds a record, so
// the log is read after the folders are locked.
static MUST_USE bool sweep(Staging *s, Arena *arena, Diag *diag) {
    Strs abandoned;
    JournalRecord last;
    TRY(store_abandoned_folders(s->lake->store, STR(STAGING_FOLDER), arena, &abandoned, diag));
    if (abandoned.count) TRY(journal_read_last(s->lake, 0, arena, &last, diag));
    EACH (folder, abandoned) {
        if (!str_equal(path_name(*folder), last.job)) staging_remove(s->lake, *folder);
    }
    return true;
}

static MUST_USE bool claim(Staging *s, Diag *diag) {
    Arena *locks = arena_open(s->arena);
    bool swept = sweep(s, locks, diag);
    arena_close(locks);
    TRY(swept && staging_expect_folder(s, STR(STAGING_FOLDER), diag));
    Entry entry;
    Str folder;
    TRY(store_claim_folder(s->lake->store, STR(STAGING_FOLDER), s->arena, &folder, diag));
    s->folder = folder;
    s->owns_folder = true;
    TRY(store_stat(s->lake->store, folder, &entry, diag));
    s->volume = entry.volume;
    return true;
}

bool staging_name_job(Staging *s, Str *job, Diag *diag) {
    if (!s->folder.len && lake_in_bucket(s->lake))
        s->folder = journal_job_folder(s->arena, random_uuid(s->arena));
    TRY(s->folder.len || claim(s, diag));
    *job = path_name(s->folder);
    return true;
}

bool staging_claim(Staging *s, Str *job, Diag *diag) {
    TRY(staging_name_job(s, job, diag));
    s->owns_folder = true;
    return true;
}

// Gives the nearest folder above `address` that exists.
static MUST_USE bool check_room(Staging *s, Str address, Entry *folder, Diag *diag) {
    Str path = path_parent(store_path_at(s->arena, address));
    *folder = (Entry){0};  // Any name will do in an object store, whose volume is 0 here.
    if (store_is_remote(s->lake->store, path)) return true;
    TRY(find_existing(s, &path, folder, diag));
    if (folder->kind == ENTRY_FOLDER && folder->writable) return true;
    if (folder->kind == ENTRY_FOLDER) {
        return FAIL(diag, E_STORAGE, NOWHERE, "cannot write %s: its folder is read-only",
                    diag_show(address).text);
    }
    return FAIL(diag, E_BAD_PATH, NOWHERE, "cannot write %s: %s is a file, not a folder",
                diag_show(address).text, diag_show(path_name(path)).text);
}

// A folder that is there need not be durable: its maker may have died, or not have synced it yet.
// So all above `folder` are synced before the commit, up to `top` or else the root.
static void rely_on_folder(Staging *s, Str folder, Str top) {
    while (folder.len > top.len && !str_ends_with(folder, STR("/"))) {
        folder = path_parent(folder);
        json_put(s->unsynced, folder, json_true());
    }
}

static MUST_USE bool make_room(Staging *s, Str address, Diag *diag) {
    Str folder = path_parent(store_path_at(s->arena, address));
    Entry entry;
    TRY(check_room(s, address, &entry, diag) && staging_expect_folder(s, folder, diag));
    return store_make_folder(s->lake->store, folder, diag);
}

bool staging_make_room(Staging *s, Str address, Diag *diag) {
    if (store_is_remote(s->lake->store, store_path_at(s->arena, address))) return true;
    rely_on_folder(s, path_parent(address), STR(""));
    return make_room(s, address, diag);
}

static Str next_name(Staging *s, const char *prefix, Str name) {
    if (name.len > LONGEST_SHOWN_NAME) name.len = 0;
    return str_format(s->arena, "%.*s/%s%d-%.*s", STR_ARG(s->folder), prefix, ++s->files,
                      STR_ARG(name));
}

bool staging_place(Staging *s, Str address, Str *held, Diag *diag) {
    *held = address;
    if (s->lake->runtime->only_checks) return true;
    Str job;
    Entry folder;
    TRY(staging_claim(s, &job, diag) && check_room(s, address, &folder, diag));
    if (address.ptr[0] == '/' && folder.volume == s->volume) {
        *held = next_name(s, "", path_name(address));
        return true;
    }
    bool created;
    *held = path_temporary(s->arena, path_parent(address));
    Str note = next_name(s, NOTE_PREFIX, path_name(address));
    return store_create(s->lake->store, note, *held, &created, diag) &&
           staging_make_room(s, address, diag);
}

static MUST_USE bool write_file(Staging *s, Str path, Str bytes, Diag *diag) {
    Arena *arena = arena_open(s->arena);
    OutFile *file;
    bool ok = store_new_file(s->lake->store, path, arena, &file, diag) &&
              out_file_write(file, 0, bytes, diag) && out_file_finish(file, diag);
    arena_close(arena);
    return ok;
}

// In an object store a short text goes in the record, which saves two requests.
static MUST_USE bool stage_text(Staging *s, Str address, Str text, JournalStep *step, Diag *diag) {
    if (lake_in_bucket(s->lake) && text.len <= LONGEST_TEXT_IN_RECORD) {
        step->text = str_copy(s->arena, text);
        return true;
    }
    return staging_place(s, address, &step->held, diag) && make_room(s, address, diag) &&
           write_file(s, store_path_at(s->arena, step->held), text, diag);
}

bool staging_commit_step(Staging *s, Str table_folder, int64_t version, const json_t *actions,
                         JournalStep *out, Diag *diag) {
    *out = (JournalStep){STEP_COMMIT, table_folder, .version = version};
    Str log = lake_table_log(s->lake, s->arena, table_folder).folder;
    if (!version) rely_on_folder(s, log, STR(""));
    return stage_text(s, delta_commit_path(s->arena, log, version),
                      delta_commit_text(s->arena, actions), out, diag);
}

bool staging_define_step(Staging *s, Str path, Str text, JournalStep *out, Diag *diag) {
    *out = (JournalStep){STEP_DEFINE, .target = path};
    rely_on_folder(s, path_parent(path), STR(""));
    return stage_text(s, path, text, out, diag);
}

// DATABASE.SCHEMA.TABLE-JOB-N, so that a person can find a table's log or a definition.
static Str dropped_path(Staging *s, Str target) {
    Builder path = {.arena = s->arena};
    builder_add(&path, STR(DROPPED_FOLDER "/"));
    Str steps = str_slice(target, 1, target.len);
    path_next_step(&steps);
    for (size_t i = 0; i < MIN(steps.len, LONGEST_SHOWN_NAME); i++) {
        builder_char(&path, steps.ptr[i] == '/' ? '.' : steps.ptr[i]);
    }
    builder_format(&path, "-%.*s-%d", STR_ARG(path_name(s->folder)), ++s->files);
    return builder_str(&path);
}

static MUST_USE bool stage_drop(Staging *s, Str dropped, JournalStep *step, Diag *diag) {
    Entry folder;
    step->held = dropped_path(s, step->target);
    TRY(check_room(s, dropped, &folder, diag));
    if (folder.volume == s->volume) return staging_make_room(s, step->held, diag);
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "dropping %.*s is not supported: it is on another file system than _tarn",
                STR_ARG(step->target));
}

bool staging_drop_step(Staging *s, Str table_folder, const JournalRecord *record,
                       const DeltaSnapshot *latest, JournalStep *out, Diag *diag) {
    int64_t version = latest->version + 1;
    if (record->keeps_logs) {
        CommitInfo info = {"DROP TABLE", record->job, record->number, .blind_append = false};
        TRY(staging_commit_step(s, table_folder, version, delta_ending(s->arena, &info, latest),
                                out, diag));
        out->kind = STEP_END;
        out->tolerance = AFTER_ANY;
        return true;
    }
    *out = (JournalStep){STEP_DROP, table_folder, .version = version};
    Str log = lake_table_log(s->lake, s->arena, table_folder).folder;
    Entry folder;
    // Moving a folder writes to it as well as to its parent.
    return check_room(s, delta_commit_path(s->arena, log, version), &folder, diag) &&
           stage_drop(s, log, out, diag);
}

bool staging_undefine_step(Staging *s, Str path, JournalStep *out, Diag *diag) {
    *out = (JournalStep){STEP_UNDEFINE, .target = path};
    return stage_drop(s, path, out, diag);
}

Str staging_data_name(Arena *arena, Str prefix) {
    Str id = random_uuid(arena);
    return str_format(arena, "%.*spart-%.*s.snappy.parquet", STR_ARG(prefix), STR_ARG(id));
}

void staging_adopt(Staging *s, Str table_folder, Str relative) {
    pthread_mutex_lock(&s->mutex);
    json_put(s->data_files, path_join(s->data_arena, table_folder, relative), json_false());
    pthread_mutex_unlock(&s->mutex);
}

Str staging_data_file(Staging *s, Str table_folder, Str prefix) {
    pthread_mutex_lock(&s->mutex);
    Str relative = staging_data_name(s->data_arena, prefix);
    pthread_mutex_unlock(&s->mutex);
    staging_adopt(s, table_folder, relative);
    return relative;
}

bool staging_link(Staging *s, Str from, Str table_folder, Str prefix, Str *relative, Diag *diag) {
    *relative = str_copy(s->arena, path_name(from));
    if (s->lake->runtime->only_checks) return true;
    *relative = staging_data_file(s, table_folder, prefix);
    Str path = path_join(s->arena, table_folder, *relative);
    if (store_is_remote(s->lake->store, path)) {
        APPEND(s->arena, &s->links, (Link){str_copy(s->arena, from), path});
        return true;
    }
    TRY(store_link(s->lake->store, from, path, diag));
    json_put(s->unsynced, path_parent(path), json_true());
    return true;
}

static bool make_link(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    const Staging *s = context;
    const Link *link = &s->links.items[index];
    return runtime_check(s->lake->runtime, diag) &&
           store_link(s->lake->store, link->from, link->to, diag);
}

bool staging_make_links(Staging *s, Diag *diag) {
    bool ok = !s->links.count ||
              store_each(s->lake->store, s->links.items[0].to, s->links.count, make_link, s, diag);
    staging_forget_links(s);
    return ok;
}

void staging_forget_links(Staging *s) { s->links.count = 0; }

bool staging_write_data_file(Staging *s, Str table_folder, Str relative, Str bytes, Diag *diag) {
    Str path = path_join(s->arena, table_folder, relative);
    json_put(s->data_files, path, json_true());
    return write_file(s, path, bytes, diag);
}

void staging_use_data_file(Staging *s, Str table_folder, Str relative) {
    Str path = path_join(s->arena, table_folder, relative);
    if (!json_find(s->data_files, path)) return;
    json_put(s->data_files, path, json_true());
    rely_on_folder(s, path_parent(path), table_folder);
}

void staging_keep(Staging *s) { s->kept = true; }

bool staging_append(Staging *s, const JournalRecord *record, Landing *out, Diag *diag) {
    *out = NOT_LANDED;
    EACH_MEMBER (folder, s->unsynced) {
        Str path = store_path_at(s->arena, member_key(folder));
        TRY(store_sync_folder(s->lake->store, path, 0, diag));
    }
    // Up to _tarn, and at the first commit the lake's folder and all above it too.
    int parents = record->number == 1 ? INT_MAX : 1;
    TRY(store_sync_folder(s->lake->store, STR(STAGING_FOLDER), parents, diag));
    if (!record->undoes) TRY(runtime_check(s->lake->runtime, diag));
    bool ok = journal_append(s->lake, record, s->arena, out, diag);
    s->kept = *out == LANDED;
    if (s->kept && (!record->in_bucket || record_has_staged_files(record))) s->owns_folder = false;
    return ok;
}
