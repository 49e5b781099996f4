// Names in folders: looking, moving, removing and locking.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/runtime.h"
#include "store/internal.h"

enum { MOST_CLAIM_ATTEMPTS = 100 };

bool is_missing(int error) { return error == ENOENT || error == ENOTDIR; }

bool succeeded(int error, const char *verb, Str path, Diag *diag) {
    if (!error) return true;
    char buffer[128];
    const char *reason =
        error == ENODATA ? "it is shorter than it was" : strerror_r(error, buffer, sizeof buffer);
    diag_set(diag, E_STORAGE, NOWHERE, "cannot %s %s: %s", verb, show_path(path).text, reason);
    if (error == ENOSPC || error == EDQUOT) diag_hint(diag, "The disk is full.");
    if (error == EMFILE) diag_hint(diag, "Raise the limit on open files with ulimit -n.");
    return false;
}

int make_folders(Store *s, Str name, Arena *arena, int *made) {
    int error;
    // Another process may prune a parent before its child is made.
    for (int attempt = 0; attempt < MOST_CLAIM_ATTEMPTS; attempt++) {
        error = s->backend->make_folder(s->backend, str_to_c(arena, name));
        if (error != ENOENT || name.len <= 1) break;
        int parent_error = make_folders(s, path_parent(name), arena, made);
        if (parent_error) return parent_error;
    }
    *made += !error;
    return error == EEXIST ? 0 : error;
}

int sync_folders(Store *s, Str name, int parents, Arena *arena) {
    int handle,
        error = s->backend->open(s->backend, str_to_c(arena, name), OPEN_READ, &handle, NULL);
    if (error) return error == EACCES ? 0 : error;  // A drop box can't be opened, only written to.
    error = s->backend->sync(s->backend, handle);
    s->backend->close(s->backend, handle);
    return error || !parents ? error : sync_folders(s, path_parent(name), parents - 1, arena);
}

bool store_stat(Store *s, Str path, Entry *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    const char *name;
    *out = (Entry){0};
    bool ok = locate(s, path, arena, &name, diag);
    int error = ok ? s->backend->stat(s->backend, name, out) : 0;
    arena_close(arena);
    return ok && (is_missing(error) || succeeded(error, "look at", path, diag));
}

static int compare_names(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

bool store_list(Store *s, Str folder, Arena *arena, Strs *out, Diag *diag) {
    const char *name;
    *out = (Strs){0};
    TRY(locate(s, folder, arena, &name, diag));
    int error = s->backend->list(s->backend, name, arena, out);
    if (out->count) qsort(out->items, out->count, sizeof(Str), compare_names);
    return is_missing(error) || succeeded(error, "list", folder, diag);
}

static int make_durable_folder(Store *s, Str name, Arena *arena) {
    int made = 0, error = make_folders(s, name, arena, &made);
    return error || !made ? error : sync_folders(s, path_parent(name), made - 1, arena);
}

bool store_make_folder(Store *s, Str folder, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str name;
    bool ok = store_local_path(s, folder, arena, &name, diag) &&
              succeeded(make_durable_folder(s, name, arena), "make the folder", folder, diag);
    arena_close(arena);
    return ok;
}

bool store_sync_folder(Store *s, Str folder, int parents, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str name;
    bool ok = store_local_path(s, folder, arena, &name, diag) &&
              succeeded(sync_folders(s, name, parents, arena), "write", folder, diag);
    arena_close(arena);
    return ok;
}

bool store_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag) {
    Arena *arena = arena_open(NULL);
    const char *source, *target;
    *moved = false;
    bool ok = locate(s, from, arena, &source, diag) && locate(s, to, arena, &target, diag);
    if (ok) {
        int error = s->backend->move(s->backend, source, target, mode);
        *moved = !error;
        if (*moved) error = sync_folders(s, path_parent(str_from(target)), 0, arena);
        ok = (mode == MOVE_IF_ABSENT && error == EEXIST) || succeeded(error, "write", to, diag);
    }
    arena_close(arena);
    return ok;
}

static int remove_tree(Store *s, Str name, Arena *arena) {
    Backend *b = s->backend;
    int error = b->remove(b, str_to_c(arena, name));
    if (error != ENOTEMPTY) return is_missing(error) ? 0 : error;
    Strs children = {0};
    error = b->list(b, str_to_c(arena, name), arena, &children);
    for (size_t i = 0; !error && i < children.count; i++) {
        error = remove_tree(s, path_join(arena, name, children.items[i]), arena);
    }
    return error ? error : b->remove(b, str_to_c(arena, name));
}

bool store_remove(Store *s, Str path, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str folder;
    bool ok = store_local_path(s, path_parent(path), arena, &folder, diag) &&
              succeeded(remove_tree(s, path_join(arena, folder, path_name(path)), arena), "remove",
                        path, diag);
    arena_close(arena);
    return ok;
}

void store_prune(Store *s, Str folder, Str kept) {
    Arena *arena = arena_open(NULL);
    Diag ignored;
    for (const char *name; folder.len > kept.len && locate(s, folder, arena, &name, &ignored);) {
        Entry entry;
        int error = s->backend->stat(s->backend, name, &entry);
        if (!error)
            error = entry.kind == ENTRY_FOLDER ? s->backend->remove(s->backend, name) : EEXIST;
        if ((error && error != ENOENT && error != ENAMETOOLONG) || folder.len == 1) break;
        folder = path_parent(folder);
    }
    arena_close(arena);
}

typedef struct {
    Store *store;
    int handle;
} Lock;

static void release_lock(void *argument) {
    Lock *lock = argument;
    lock->store->backend->close(lock->store->backend, lock->handle);
}

bool store_lock(Store *s, Str folder, LockMode mode, Arena *arena, LockResult *out, Diag *diag) {
    Backend *b = s->backend;
    const char *name;
    TRY(locate(s, folder, arena, &name, diag));
    Lock lock = {.store = s};
    Entry entry;
    int error = b->open(b, name, OPEN_READ, &lock.handle, NULL);
    if (!error) {
        error = b->lock(b, lock.handle, mode);
        if (!error) error = b->stat(b, name, &entry);  // The last holder may have removed it.
        if (error) release_lock(&lock);
    }
    if (!error) arena_defer(arena, release_lock, CLONE(arena, lock));
    *out = !error ? LOCK_TAKEN : error == EWOULDBLOCK ? LOCK_BUSY : LOCK_NO_FOLDER;
    return error == EWOULDBLOCK || is_missing(error) || succeeded(error, "lock", folder, diag);
}

static MUST_USE bool try_claim(Store *s, Str folder, Arena *arena, LockResult *out, Diag *diag) {
    Str name;
    int made = 0;
    TRY(store_local_path(s, folder, arena, &name, diag));
    TRY(succeeded(make_folders(s, name, arena, &made), "make the folder", folder, diag));
    return store_lock(s, folder, LOCK_EXCLUSIVE, arena, out, diag);
}

bool store_claim_folder(Store *s, Str parent, Arena *arena, Str *out, Diag *diag) {
    // Until it is locked, a new folder looks abandoned, and another process may take it away.
    for (int attempt = 0; attempt < MOST_CLAIM_ATTEMPTS; attempt++) {
        LockResult result;
        *out = path_join(arena, parent, random_uuid(arena));
        TRY(try_claim(s, *out, arena, &result, diag));
        if (result == LOCK_TAKEN) return true;
    }
    return succeeded(EBUSY, "make a folder in", parent, diag);
}

bool store_abandoned_folders(Store *s, Str parent, Arena *arena, Strs *out, Diag *diag) {
    Strs names;
    *out = (Strs){0};
    TRY(store_list(s, parent, arena, &names, diag));
    EACH (name, names) {
        Str folder = path_join(arena, parent, *name);
        LockResult result;
        TRY(store_lock(s, folder, LOCK_EXCLUSIVE, arena, &result, diag));
        if (result == LOCK_TAKEN) APPEND(arena, out, folder);
    }
    return true;
}

// /tmp is often memory, which a spill is meant to relieve.
Str temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && chosen[0] == '/') return str_from(chosen);
    return access("/var/tmp", W_OK) ? STR("/tmp") : STR("/var/tmp");
}

static void remove_scratch(void *argument) {
    Store *s = argument;
    Diag ignored;
    Str parent = path_parent(s->scratch);
    Str kept = path_within(parent, STR(OUTSIDE_FOLDER)) ? path_parent(parent) : STR("/");
    if (store_remove(s, s->scratch, &ignored)) store_prune(s, parent, kept);
}

static MUST_USE bool make_scratch(Store *s, Diag *diag) {
    Entry system;
    TRY(store_stat(s, STR(SYSTEM_FOLDER), &system, diag));
    Str parent = STR(SYSTEM_FOLDER "/scratch"), claimed;
    if (!system.writable) {
        Str temporary = temporary_folder();
        parent = str_format(s->arena, OUTSIDE_FOLDER "%.*s/tarn-scratch-%u", STR_ARG(temporary),
                            getuid());
        TRY(store_stat(s, parent, &system, diag));
        if (system.kind == ENTRY_OTHER) return succeeded(ENOTDIR, "use", parent, diag);
    }
    Strs abandoned;
    TRY(store_abandoned_folders(s, parent, s->arena, &abandoned, diag));
    EACH (folder, abandoned) {
        if (!store_remove(s, *folder, diag)) break;  // Another user's, perhaps.
    }
    TRY(store_claim_folder(s, parent, s->arena, &claimed, diag));
    s->scratch = claimed;
    arena_defer(s->arena, remove_scratch, s);
    return true;
}

bool store_scratch_folder(Store *s, Str *path, Diag *diag) {
    pthread_mutex_lock(&s->mutex);
    bool ok = s->scratch.len || make_scratch(s, diag);
    *path = s->scratch;
    pthread_mutex_unlock(&s->mutex);
    return ok;
}
