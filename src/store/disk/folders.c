// Names in this machine's folders: looking, moving and removing.
#include <errno.h>

#include "store/disk/disk.h"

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

static bool disk_stat(Store *s, Str path, Entry *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    const char *name;
    *out = (Entry){0};
    bool ok = locate(s, path, arena, &name, diag);
    int error = ok ? s->backend->stat(s->backend, name, out) : 0;
    arena_close(arena);
    return ok && (is_missing(error) || succeeded(error, "look at", path, diag));
}

// A plain file lies where its folder does, so only the others need their own path followed.
static bool disk_stat_siblings(Store *s, Strs paths, Arena *arena, Entry *out, Diag *diag) {
    Str folder = path_parent(paths.items[0]);
    Strs names = {0};
    EACH (path, paths) APPEND(arena, &names, path_name(*path));
    const char *name;
    TRY(locate(s, folder, arena, &name, diag));
    int error = s->backend->stat_names(s->backend, name, names, arena, out);
    TRY(is_missing(error) || succeeded(error, "look at", folder, diag));
    for (size_t i = 0; i < paths.count; i++) {
        if (out[i].kind != ENTRY_FILE) TRY(disk_stat(s, paths.items[i], &out[i], diag));
    }
    return true;
}

static bool disk_list(Store *s, Str folder, Arena *arena, FolderEntries *out, Diag *diag) {
    const char *name;
    TRY(locate(s, folder, arena, &name, diag));
    int error = s->backend->list(s->backend, name, arena, out);
    return is_missing(error) || succeeded(error, "list", folder, diag);
}

static int make_folder(Store *s, Str name, bool lasting, Arena *arena) {
    int made = 0, error = make_folders(s, name, arena, &made);
    return error || !made || !lasting ? error : sync_folders(s, path_parent(name), made - 1, arena);
}

static bool disk_make_folder(Store *s, Str folder, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str name;
    bool ok = store_local_path(s, folder, arena, &name, diag) &&
              succeeded(make_folder(s, name, is_lasting(s, folder), arena), "make the folder",
                        folder, diag);
    arena_close(arena);
    return ok;
}

static bool disk_sync_folder(Store *s, Str folder, int parents, Diag *diag) {
    if (!is_lasting(s, folder)) return true;
    Arena *arena = arena_open(NULL);
    Str name;
    bool ok = store_local_path(s, folder, arena, &name, diag);
    int error = ok ? sync_folders(s, name, parents, arena) : 0;
    arena_close(arena);
    return ok && (is_missing(error) || succeeded(error, "write", folder, diag));
}

bool disk_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag) {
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

// Another file system, one without links, another user's file, or too many names.
static bool rules_out_link(int error) {
    return error == EXDEV || error == EPERM || error == EACCES || error == EROFS ||
           error == EOPNOTSUPP || error == ENOSYS || error == EMLINK;
}

static bool disk_link(Store *s, Str from, Str to, Arena *arena, Diag *diag) {
    // The bytes of a scratch file were never synced.
    if (is_lasting(s, from) != is_lasting(s, to)) return copy_file(s, from, to, diag);
    const char *source, *target;
    TRY(store_make_folder(s, path_parent(to), diag));
    TRY(locate(s, from, arena, &source, diag) && locate(s, to, arena, &target, diag));
    int error = s->backend->link(s->backend, source, target);
    // After ENOENT, copying makes a pruned folder again or reports the missing file.
    if (error == ENOENT || rules_out_link(error)) return copy_file(s, from, to, diag);
    return succeeded(error, "link", to, diag);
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

static bool disk_remove(Store *s, Str path, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str folder;
    bool ok = store_local_path(s, path_parent(path), arena, &folder, diag) &&
              succeeded(remove_tree(s, path_join(arena, folder, path_name(path)), arena), "remove",
                        path, diag);
    arena_close(arena);
    return ok;
}

static bool disk_remove_files(Store *s, Strs paths, Diag *diag) {
    EACH (path, paths) TRY(disk_remove(s, *path, diag));
    return true;
}

static void disk_prune(Store *s, Str folder, Str kept) {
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

const Medium disk_medium = {.stat = disk_stat,
                            .stat_file = disk_stat,
                            .stat_siblings = disk_stat_siblings,
                            .list = disk_list,
                            .make_folder = disk_make_folder,
                            .sync_folder = disk_sync_folder,
                            .prune = disk_prune,
                            .move = disk_move,
                            .link = disk_link,
                            .remove = disk_remove,
                            .remove_files = disk_remove_files,
                            .read_whole = disk_read_whole,
                            .put = disk_put,
                            .open_file = disk_open_file,
                            .read = disk_read,
                            .new_file = disk_new_file,
                            .write = disk_write,
                            .finish = disk_finish};
