// The bytes of files: pinned inputs, new files and spills.
#include <errno.h>
#include <stdatomic.h>

#include "store/direct.h"
#include "store/internal.h"

enum { CLOSED = -1, MOST_OPEN_ATTEMPTS = 10, EARLY_SYNC_BYTES = 2 << 20 };
// Up to here every file goes through the page cache.
enum { CACHED_BYTES = 8 * DIRECT_BLOCK_BYTES };

typedef struct {
    Store *store;
    Str path;
    int handle;
} Open;

struct InFile {
    Open open;
    uint64_t size;
};

struct OutFile {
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

    bool skips_cache;  // Until `direct` has been tried, under `mutex`.
    Open uncached;
    Direct *direct;
};

struct SpillFile {
    Open open;
    atomic_uint_fast64_t size;
};

static void close_file(void *argument) {
    Open *open = argument;
    if (open->handle != CLOSED) open->store->backend->close(open->store->backend, open->handle);
    open->handle = CLOSED;
}

static MUST_USE bool read_file(Open *open, uint64_t offset, void *out, size_t size, Diag *diag) {
    Backend *b = open->store->backend;
    return succeeded(b->read(b, open->handle, offset, out, size), "read", open->path, diag);
}

// Finds a path that exists and differs from `path` only in case.
static bool find_other_case(Store *s, Str path, Arena *arena, Str *out) {
    Diag ignored;
    Entry entry;
    *out = path;
    if (path.len <= 1 || (store_stat(s, path, &entry, &ignored) && entry.kind)) return true;
    Str folder;
    Strs names;
    TRY(find_other_case(s, path_parent(path), arena, &folder));
    TRY(store_list(s, folder, arena, &names, &ignored));
    EACH (name, names) {
        if (!str_equal_fold(*name, path_name(path))) continue;
        *out = path_join(arena, folder, *name);
        return true;
    }
    return false;
}

static void report_missing(Store *s, Str path, Arena *arena, Diag *diag) {
    Str other;
    diag_set(diag, E_NOT_FOUND, NOWHERE, "the file %s does not exist", diag_show(path).text);
    if (find_other_case(s, path, arena, &other) && !str_equal(other, path)) {
        diag_hint(diag, "Paths are case-sensitive. Did you mean %s?", diag_show(other).text);
    }
}

bool store_open_file(Store *s, Str path, Arena *arena, InFile **out, Diag *diag) {
    const char *name;
    TRY(locate(s, path, arena, &name, diag));
    InFile *file = *out = CLONE(arena, (InFile){.open = {s, str_copy(arena, path), CLOSED}});
    Entry entry;
    int error = s->backend->open(s->backend, name, OPEN_READ, &file->open.handle, &entry);
    if (is_missing(error)) {
        report_missing(s, path, arena, diag);
        return false;
    }
    TRY(succeeded(error, "open", path, diag));
    arena_defer(arena, close_file, &file->open);
    file->size = entry.size;
    if (entry.kind == ENTRY_FILE) return true;
    return FAIL(diag, E_BAD_PATH, NOWHERE, "%s is %s", diag_show(path).text,
                entry.kind == ENTRY_FOLDER ? "a folder, not a file" : "not an ordinary file");
}

Str in_file_path(const InFile *file) { return file->open.path; }
uint64_t in_file_size(const InFile *file) { return file->size; }

bool in_file_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag) {
    file->open.store->bytes_read += size;
    return read_file(&file->open, offset, out, size, diag);
}

static void *sync_file(void *argument) {
    OutFile *file = argument;
    Backend *b = file->open.store->backend;
    if (file->lasting && !file->sync_error) file->sync_error = b->sync(b, file->open.handle);
    file->synced = true;
    return NULL;
}

static void await_early_sync(OutFile *file) {
    if (file->syncing) pthread_join(file->syncer, NULL);
    file->syncing = false;
}

static void sync_early(OutFile *file, size_t written) {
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

static int sync_whole(OutFile *file) {
    await_early_sync(file);
    sync_file(file);
    return file->sync_error;
}

static int write_block(void *context, uint64_t offset, Str bytes, bool whole) {
    OutFile *file = context;
    Backend *b = file->open.store->backend;
    int error = whole ? b->write(b, file->uncached.handle, offset, bytes) : 0;
    // Some file systems refuse only now, and all refuse a block that a size limit cuts short.
    if (!whole || error == EINVAL) error = b->write(b, file->open.handle, offset, bytes);
    if (!error) sync_early(file, bytes.len);
    return error;
}

// Null where the file system can't, too.
static Direct *direct_for(OutFile *file) {
    Backend *b = file->open.store->backend;
    pthread_mutex_lock(&file->mutex);
    if (file->skips_cache && !b->open(b, file->name, OPEN_UNCACHED, &file->uncached.handle, NULL)) {
        file->direct = direct_open(write_block, file);
    }
    file->skips_cache = false;
    pthread_mutex_unlock(&file->mutex);
    return file->direct;
}

static int close_direct(OutFile *file, bool complete) {
    int error = file->direct ? direct_close(file->direct, complete) : 0;
    file->direct = NULL;
    close_file(&file->uncached);
    return error;
}

static void discard_unfinished(void *argument) {
    OutFile *file = argument;
    Backend *b = file->open.store->backend;
    close_direct(file, false);
    await_early_sync(file);
    close_file(&file->open);
    if (!file->finished) b->remove(b, file->name);
}

bool store_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag) {
    OutFile *file = *out = CLONE(arena, (OutFile){.open = {s, str_copy(arena, path), CLOSED}});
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

void out_file_skip_cache(OutFile *file) { file->skips_cache = true; }

bool out_file_write(OutFile *file, uint64_t offset, Str bytes, Diag *diag) {
    Direct *direct = offset + bytes.len > CACHED_BYTES ? direct_for(file) : NULL;
    size_t cached = !direct ? bytes.len : offset < CACHED_BYTES ? CACHED_BYTES - offset : 0;
    int error = cached ? write_block(file, offset, str_slice(bytes, 0, cached), false) : 0;
    if (!error && direct)
        error = direct_add(direct, offset + cached, str_slice(bytes, cached, bytes.len));
    return succeeded(error, "write", file->open.path, diag);
}

bool out_file_finish(OutFile *file, Diag *diag) {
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

bool store_new_spill(Store *s, Arena *arena, SpillFile **out, Diag *diag) {
    SpillFile *file = *out = NEW(arena, SpillFile);
    Str folders[] = {s->root, temporary_folder()};
    int error = ENOENT;
    for (size_t i = 0; error && i < COUNT_OF(folders); i++) {
        Str description = str_format(arena, "%.*s/(spill file)", STR_ARG(folders[i]));
        file->open = (Open){s, description, CLOSED};
        error = s->backend->open(s->backend, str_to_c(arena, folders[i]), OPEN_NAMELESS,
                                 &file->open.handle, NULL);
    }
    arena_defer(arena, close_file, &file->open);
    return succeeded(error, "create", file->open.path, diag);
}

bool spill_append(SpillFile *file, Str bytes, uint64_t *offset, Diag *diag) {
    Backend *b = file->open.store->backend;
    file->open.store->bytes_spilled += bytes.len;
    *offset = atomic_fetch_add(&file->size, bytes.len);
    int error = b->write(b, file->open.handle, *offset, bytes);
    return succeeded(error, "write", file->open.path, diag);
}

bool spill_read(SpillFile *file, uint64_t offset, void *out, size_t size, Diag *diag) {
    return read_file(&file->open, offset, out, size, diag);
}

Traffic store_traffic(Store *s) { return (Traffic){s->bytes_read, s->bytes_spilled}; }

bool store_read(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    Arena *opened = arena_open(NULL);
    InFile *file;
    bool ok = store_open_file(s, path, opened, &file, diag);
    if (ok) {
        char *bytes = arena_alloc(arena, file->size + 1);
        *out = (Str){bytes, file->size};
        ok = in_file_read(file, 0, bytes, file->size, diag);
    }
    arena_close(opened);
    return ok;
}

// The file is never finished, so closing its arena removes it unless it has moved.
static MUST_USE bool write_and_move(Store *s, Str path, Str bytes, Str via, MoveMode mode,
                                    Arena *arena, bool *moved, Diag *diag) {
    Str temporary = path_temporary(arena, via);
    OutFile *file;
    TRY(store_make_folder(s, path_parent(path), diag));
    TRY(store_new_file(s, temporary, arena, &file, diag));
    file->open.path = path;
    TRY(out_file_write(file, 0, bytes, diag));
    TRY(succeeded(sync_whole(file), "write", path, diag));
    return store_move(s, temporary, path, mode, moved, diag);
}

bool store_put(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved, Diag *diag) {
    Arena *arena = arena_open(NULL);
    *moved = false;
    bool ok = write_and_move(s, path, bytes, via, mode, arena, moved, diag);
    arena_close(arena);
    return ok;
}

bool store_create(Store *s, Str path, Str bytes, bool *created, Diag *diag) {
    return store_put(s, path, bytes, path_parent(path), MOVE_IF_ABSENT, created, diag);
}
