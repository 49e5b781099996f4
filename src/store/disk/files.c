// The bytes of files on this machine: pinned inputs and new files.
#include <errno.h>
#include <stdatomic.h>

#include "store/disk/direct.h"
#include "store/disk/disk.h"

enum { CLOSED = -1, MOST_OPEN_ATTEMPTS = 10, EARLY_SYNC_BYTES = 2 << 20 };
// Up to here every file goes through the page cache.
enum { CACHED_BYTES = 8 * DIRECT_BLOCK_BYTES };

typedef struct {
    Store *store;
    Str path;
    int handle;
} Open;

typedef struct {
    InFile file;
    Open open;
} Input;

typedef struct {
    OutFile file;
    Open open;
    const char *name;
    int folders_made;
    bool lasting, finished;

    // A thread syncs the file while it grows, so that the last sync has little to flush.
    pthread_mutex_t mutex;
    uint64_t unsynced_bytes;
    bool syncing;  // `syncer` is still to be joined.
    atomic_bool synced;
    pthread_t syncer;
    int sync_error;  // The system reports it only once.

    Open uncached;  // Opened under `mutex`, which then clears `skips_cache`.
    Direct *direct;
} Output;

static void close_file(void *argument) {
    Open *open = argument;
    if (open->handle != CLOSED) open->store->backend->close(open->store->backend, open->handle);
    open->handle = CLOSED;
}

bool disk_open_file(Store *s, Str path, FirstRead first, Arena *arena, InFile **out, Diag *diag) {
    (void)first;
    const char *name;
    TRY(locate(s, path, arena, &name, diag));
    path = str_copy(arena, path);
    Input *input = CLONE(arena, (Input){.open = {s, path, CLOSED}});
    Entry entry;
    int error = s->backend->open(s->backend, name, OPEN_READ, &input->open.handle, &entry);
    if (is_missing(error)) return fail_missing(s, path, diag);
    TRY(succeeded(error, "open", path, diag));
    arena_defer(arena, close_file, &input->open);
    input->file = (InFile){&disk_medium, s, path, entry.size, .version = entry.version};
    *out = &input->file;
    return entry.kind == ENTRY_FILE || fail_not_file(path, entry.kind, diag);
}

bool disk_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag) {
    Backend *b = file->store->backend;
    int error = b->read(b, ((Input *)file)->open.handle, offset, out, size);
    return succeeded(error, "read", file->path, diag);
}

bool disk_read_whole(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    Arena *opened = arena_open(NULL);
    InFile *file = NULL;
    bool ok = disk_open_file(s, path, (FirstRead){0}, opened, &file, diag);
    if (ok) {
        assert(file);
        char *bytes = arena_alloc(arena, file->size + 1);
        *out = (Str){bytes, file->size};
        ok = disk_read(file, 0, bytes, file->size, diag);
    }
    arena_close(opened);
    return ok;
}

static void *sync_file(void *argument) {
    Output *file = argument;
    Backend *b = file->open.store->backend;
    if (file->lasting && !file->sync_error) file->sync_error = b->sync(b, file->open.handle);
    file->synced = true;
    return NULL;
}

static void await_early_sync(Output *file) {
    if (file->syncing) pthread_join(file->syncer, NULL);
    file->syncing = false;
}

static void sync_early(Output *file, size_t written) {
    pthread_mutex_lock(&file->mutex);
    file->unsynced_bytes += written;
    if (file->unsynced_bytes >= EARLY_SYNC_BYTES && (!file->syncing || file->synced)) {
        await_early_sync(file);
        file->unsynced_bytes = 0;
        file->synced = false;
        file->syncing = !pthread_create(&file->syncer, NULL, sync_file, file);
    }
    pthread_mutex_unlock(&file->mutex);
}

static int sync_whole(Output *file) {
    await_early_sync(file);
    sync_file(file);
    return file->sync_error;
}

static int write_block(void *context, uint64_t offset, Str bytes, bool whole) {
    Output *file = context;
    Backend *b = file->open.store->backend;
    int error = whole ? b->write(b, file->uncached.handle, offset, bytes) : 0;
    // Some file systems refuse only now, and all refuse a block that a size limit cuts short.
    if (!whole || error == EINVAL) error = b->write(b, file->open.handle, offset, bytes);
    if (!error) sync_early(file, bytes.len);
    return error;
}

// Null where the file system can't, too.
static Direct *direct_for(Output *file) {
    Backend *b = file->open.store->backend;
    pthread_mutex_lock(&file->mutex);
    if (file->file.skips_cache &&
        !b->open(b, file->name, OPEN_UNCACHED, &file->uncached.handle, NULL)) {
        file->direct = direct_open(write_block, file);
    }
    file->file.skips_cache = false;
    pthread_mutex_unlock(&file->mutex);
    return file->direct;
}

static int close_direct(Output *file, bool complete) {
    int error = file->direct ? direct_close(file->direct, complete) : 0;
    file->direct = NULL;
    close_file(&file->uncached);
    return error;
}

static void discard_unfinished(void *argument) {
    Output *file = argument;
    Backend *b = file->open.store->backend;
    close_direct(file, false);
    await_early_sync(file);
    close_file(&file->open);
    if (!file->finished) b->remove(b, file->name);
}

bool disk_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag) {
    Output *file = CLONE(
        arena, (Output){{.medium = &disk_medium}, .open = {s, str_copy(arena, path), CLOSED}});
    *out = &file->file;
    file->uncached = file->open;
    file->lasting = is_lasting(s, path);
    pthread_mutex_init(&file->mutex, NULL);
    TRY(locate(s, path, arena, &file->name, diag));
    int error;
    // Another process may prune the folder while it is still empty.
    for (int attempt = 0; attempt < MOST_OPEN_ATTEMPTS; attempt++) {
        error = s->backend->open(s->backend, file->name, OPEN_NEW, &file->open.handle, NULL);
        if (error != ENOENT) break;
        int made = make_folders(s, path_parent(str_from(file->name)), arena, &file->folders_made);
        TRY(succeeded(made, "make the folder", path_parent(path), diag));
    }
    TRY(succeeded(error, "create", path, diag));
    arena_defer(arena, discard_unfinished, file);
    return true;
}

bool disk_write(OutFile *out, uint64_t offset, Str bytes, Diag *diag) {
    Output *file = (Output *)out;
    Direct *direct = offset + bytes.len > CACHED_BYTES ? direct_for(file) : NULL;
    size_t cached = !direct ? bytes.len : offset < CACHED_BYTES ? CACHED_BYTES - offset : 0;
    int error = cached ? write_block(file, offset, str_slice(bytes, 0, cached), false) : 0;
    if (!error && direct)
        error = direct_add(direct, offset + cached, str_slice(bytes, cached, bytes.len));
    return succeeded(error, "write", file->open.path, diag);
}

bool disk_finish(OutFile *out, Diag *diag) {
    Output *file = (Output *)out;
    Store *s = file->open.store;
    int error = close_direct(file, true);
    if (!error) error = sync_whole(file);
    close_file(&file->open);
    Arena *arena = arena_open(NULL);
    Str folder = path_parent(str_from(file->name));
    if (!error && file->lasting) error = sync_folders(s, folder, file->folders_made, arena);
    arena_close(arena);
    file->finished = !error;
    return succeeded(error, "write", file->open.path, diag);
}

// The file is never finished, so closing its arena removes it unless it has moved.
static MUST_USE bool write_and_move(Store *s, Str path, Str bytes, Str via, MoveMode mode,
                                    Arena *arena, bool *moved, Diag *diag) {
    Str temporary = path_temporary(arena, store_is_remote(s, via) ? path_parent(path) : via);
    OutFile *out;
    TRY(store_make_folder(s, path_parent(path), diag));
    TRY(disk_new_file(s, temporary, arena, &out, diag));
    Output *file = (Output *)out;
    file->open.path = path;
    TRY(disk_write(out, 0, bytes, diag));
    TRY(succeeded(sync_whole(file), "write", path, diag));
    return disk_move(s, temporary, path, mode, moved, diag);
}

bool disk_put(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved, Diag *diag) {
    Arena *arena = arena_open(NULL);
    *moved = false;
    bool ok = write_and_move(s, path, bytes, via, mode, arena, moved, diag);
    arena_close(arena);
    return ok;
}
