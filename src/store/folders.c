// Names in folders: looking, moving and removing.
#include <errno.h>
#include <stdlib.h>

#include "store/internal.h"

enum { MOST_MAKE_ATTEMPTS = 100 };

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
    for (int attempt = 0; attempt < MOST_MAKE_ATTEMPTS; attempt++) {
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
    if (error || !parents || name.len <= 1) return error;
    return sync_folders(s, path_parent(name), parents - 1, arena);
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

static bool is_mounted(const Store *s, Str path) {
    EACH (mount, s->mounts) {
        if (str_equal(mount->prefix, path)) return true;
    }
    return false;
}

// A plain file lies where its folder does, so only the others need their own path followed.
static bool stat_siblings(Store *s, Strs paths, Arena *arena, Entry *out, Diag *diag) {
    Str folder = path_parent(paths.items[0]);
    Strs names = {0};
    EACH (path, paths) APPEND(arena, &names, path_name(*path));
    const char *name;
    TRY(locate(s, folder, arena, &name, diag));
    int error = s->backend->stat_names(s->backend, name, names, arena, out);
    TRY(is_missing(error) || succeeded(error, "look at", folder, diag));
    for (size_t i = 0; i < paths.count; i++) {
        if (out[i].kind != ENTRY_FILE || is_mounted(s, paths.items[i]))
            TRY(store_stat(s, paths.items[i], &out[i], diag));
    }
    return true;
}

bool store_stat_files(Store *s, Strs paths, Entry *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < paths.count; first = end) {
        Str folder = path_parent(paths.items[first]);
        while (end < paths.count && str_equal(path_parent(paths.items[end]), folder))
            out[end++] = (Entry){0};
        ok =
            stat_siblings(s, (Strs){paths.items + first, end - first, 0}, arena, out + first, diag);
        arena_reset(arena);
    }
    arena_close(arena);
    return ok;
}

static int compare_entries(const void *a, const void *b) {
    return str_compare(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

static void add_mounts(const Store *s, Str folder, Arena *arena, FolderEntries *entries) {
    EACH (mount, s->mounts) {
        Str path = mount->prefix;
        // An account or a drive is not a name in the lake's root.
        Str rest = str_slice(path, 1, path.len), top = path_next_step(&rest);
        if (folder.len == 1 && memchr(top.ptr, ':', top.len)) continue;
        if (path.len == folder.len || !path_within(path, folder)) continue;
        while (path_parent(path).len > folder.len) path = path_parent(path);
        size_t i = 0;
        while (i < entries->count && !str_equal(entries->items[i].name, path_name(path))) i++;
        FolderEntry *entry = i < entries->count ? &entries->items[i] : PUSH(arena, entries);
        *entry = (FolderEntry){.name = path_name(path),
                               .kind = path.len < mount->prefix.len ? ENTRY_FOLDER : ENTRY_OTHER};
    }
}

static MUST_USE bool list(Store *s, Str folder, bool with_mounts, Arena *arena, FolderEntries *out,
                          Diag *diag) {
    const char *name;
    *out = (FolderEntries){0};
    TRY(locate(s, folder, arena, &name, diag));
    int error = s->backend->list(s->backend, name, arena, out);
    if (with_mounts) add_mounts(s, folder, arena, out);
    if (out->count) qsort(out->items, out->count, sizeof *out->items, compare_entries);
    return is_missing(error) || succeeded(error, "list", folder, diag);
}

bool store_list_entries(Store *s, Str folder, Arena *arena, FolderEntries *out, Diag *diag) {
    return list(s, folder, true, arena, out, diag);
}

bool store_list(Store *s, Str folder, Arena *arena, Strs *out, Diag *diag) {
    FolderEntries entries;
    *out = (Strs){0};
    TRY(list(s, folder, false, arena, &entries, diag));
    EACH (entry, entries) APPEND(arena, out, entry->name);
    return true;
}

static int make_folder(Store *s, Str name, bool lasting, Arena *arena) {
    int made = 0, error = make_folders(s, name, arena, &made);
    return error || !made || !lasting ? error : sync_folders(s, path_parent(name), made - 1, arena);
}

bool store_make_folder(Store *s, Str folder, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str name;
    bool ok = store_local_path(s, folder, arena, &name, diag) &&
              succeeded(make_folder(s, name, is_lasting(s, folder), arena), "make the folder",
                        folder, diag);
    arena_close(arena);
    return ok;
}

bool store_sync_folder(Store *s, Str folder, int parents, Diag *diag) {
    if (!is_lasting(s, folder)) return true;
    Arena *arena = arena_open(NULL);
    Str name;
    bool ok = store_local_path(s, folder, arena, &name, diag);
    int error = ok ? sync_folders(s, name, parents, arena) : 0;
    arena_close(arena);
    return ok && (is_missing(error) || succeeded(error, "write", folder, diag));
}

bool store_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag) {
    Arena *arena = arena_open(NULL);
    const char *source, *target;
    *moved = false;
    bool ok = locate(s, from, arena, &source, diag) && locate(s, to, arena, &target, diag);
    if (ok) {
        int error = s->backend->move(s->backend, source, target, mode);
        *moved = !error;
        if (*moved && is_lasting(s, to))
            error = sync_folders(s, path_parent(str_from(target)), 0, arena);
        ok = (mode == MOVE_IF_ABSENT && error == EEXIST) || succeeded(error, "write", to, diag);
    }
    arena_close(arena);
    return ok;
}

static int remove_tree(Store *s, Str name, Arena *arena) {
    Backend *b = s->backend;
    int error = b->remove(b, str_to_c(arena, name));
    if (error != ENOTEMPTY) return is_missing(error) ? 0 : error;
    FolderEntries children = {0};
    error = b->list(b, str_to_c(arena, name), arena, &children);
    for (size_t i = 0; !error && i < children.count; i++) {
        error = remove_tree(s, path_join(arena, name, children.items[i].name), arena);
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
