// store: the only way to the lake's bytes. Owns paths and mounts; knows nothing of tables or
// file formats. A path is a lake path: it starts with '/', and has no empty, "." or ".." step.
// Every function may be called from any thread, each thread with its own arena.
// Invariants:
//   1. A file made by `store_create` or `store_move` is seen whole or not at all.
//   2. Of several callers that race to create one path, at most one gets *created = true.
//   3. A write that reports success is durable. One that reports failure may still have landed.
//   4. No path, and no symbolic link on it, leads outside the lake and its mounts.
#pragma once

#include "base/runtime.h"

#define CATALOG_FOLDER "/catalog"
#define SYSTEM_FOLDER "/_tarn"
// For what running commands tell one another. As in the scratch folder, nothing here is synced.
#define COUNTERS_FOLDER SYSTEM_FOLDER "/counters"
// For the records of jobs that have ended. Nothing here is synced either.
#define JOBS_FOLDER SYSTEM_FOLDER "/jobs"

typedef struct Store Store;

// `lake` is a folder or a URL, and `mounts` are "PREFIX=DIR" or "PREFIX=URL". The lake's folder is
// made by the first write.
MUST_USE bool store_open(Arena *arena, Str lake, Strs mounts, Store **out, Diag *diag);
// Has requests end when `runtime` is cancelled, and their buffers follow its memory limit.
void store_serve(Store *s, Runtime *runtime);
// What another process, in any folder, gives `store_open` to reach the same places.
void store_places(Store *s, Arena *arena, Str *lake, Strs *mounts);
// Whether a path lies in an object store. A folder is there only while it holds an object, so
// making, syncing and pruning one do nothing. A move is a copy and a removal.
bool store_is_remote(Store *s, Str path);
// Runs tasks that wait for requests, many at once if `path` is remote and otherwise in order.
enum { STORE_WORKERS = 16 };
MUST_USE bool store_each(Store *s, Str path, size_t count, Task *task, void *context, Diag *diag);
// The same for tasks that allocate. Each gets an arena that closes with `arena`.
typedef bool Errand(void *context, size_t index, Arena *arena, Diag *diag);
MUST_USE bool store_run_errands(Store *s, Str path, size_t count, Errand *errand, void *context,
                                Arena *arena, Diag *diag);

typedef enum { PATH_INPUT, PATH_OUTPUT } PathUse;
// Turns a path as a script spells it (relative, a URL, a drive path, %20) into a lake path.
MUST_USE bool store_resolve(Store *s, Str written, PathUse use, Arena *arena, Str *path,
                            Diag *diag);
// Whether a path lies in catalog/ or _tarn/, or leads there by a link or a mount.
bool store_is_reserved(Store *s, Str path);
// Refuses an output's path, shown as `written`, if it leads there under any name at all.
MUST_USE bool store_check_output(Store *s, Str path, Str written, Diag *diag);
// The absolute names of those of the lake's and its mounts' folders that are on this machine.
Strs store_roots(Store *s, Arena *arena);
// The absolute name on this machine of a lake path that is not remote.
MUST_USE bool store_local_path(Store *s, Str path, Arena *arena, Str *out, Diag *diag);
// This process's folder for spills, as a lake path. It goes when the store's arena closes. It lies
// among the machine's temporary files unless the lake has been written to before, and still can be.
MUST_USE bool store_scratch_folder(Store *s, Str *path, Diag *diag);
// Whether it lies in a folder that is neither the lake's nor a mount's.
bool store_is_private(Store *s, Str path);

// A file pinned for reading: replacing its path does not change what it reads. In an object store
// it makes the next read fail.
typedef struct InFile InFile;
// Closed with `arena`. A missing file is E_NOT_FOUND, naming one that differs only in case.
MUST_USE bool store_open_file(Store *s, Str path, Arena *arena, InFile **out, Diag *diag);
Str in_file_path(const InFile *file);
uint64_t in_file_size(const InFile *file);
uint64_t in_file_version(const InFile *file);  // As in `Entry`.
// Reads exactly `size` bytes.
MUST_USE bool in_file_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag);

// A new file, at a path that nothing names yet. Its folders are made.
typedef struct OutFile OutFile;
// Closing `arena` removes the file unless it was finished.
MUST_USE bool store_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag);
// Says, before the first write, that the file will not be read again soon.
void out_file_skip_cache(OutFile *file);
// Threads may write disjoint ranges at once. Only the first megabyte may be written twice.
MUST_USE bool out_file_write(OutFile *file, uint64_t offset, Str bytes, Diag *diag);
// Makes the file and its name durable, and closes it.
MUST_USE bool out_file_finish(OutFile *file, Diag *diag);

// A nameless file for spilling, never synced, gone when `arena` closes or the process dies.
typedef struct SpillFile SpillFile;
MUST_USE bool store_new_spill(Store *s, Arena *arena, SpillFile **out, Diag *diag);
MUST_USE bool spill_append(SpillFile *file, Str bytes, uint64_t *offset, Diag *diag);
MUST_USE bool spill_read(SpillFile *file, uint64_t offset, void *out, size_t size, Diag *diag);
// All that was appended, read-only, until `arena` closes.
MUST_USE bool spill_map(SpillFile *file, Arena *arena, Str *out, Diag *diag);

// What has passed through `in_file_read` and `spill_append` since the store was opened.
typedef struct {
    uint64_t bytes_read, bytes_spilled;
} Traffic;
Traffic store_traffic(Store *s);

MUST_USE bool store_read(Store *s, Str path, Arena *arena, Str *out, Diag *diag);
MUST_USE bool store_create(Store *s, Str path, Str bytes, bool *created, Diag *diag);

typedef enum { ENTRY_MISSING, ENTRY_FILE, ENTRY_FOLDER, ENTRY_OTHER } EntryKind;
typedef struct {
    EntryKind kind;
    uint64_t size;
    int64_t modified_ns;
    uint64_t volume;    // A move can't leave its volume.
    bool writable;      // Of a folder.
    uint64_t identity;  // The same under each of its names.
    uint64_t version;   // The same in every process, until the file changes.
} Entry;
MUST_USE bool store_stat(Store *s, Str path, Entry *out, Diag *diag);
// May take a folder for missing, which saves a request.
MUST_USE bool store_stat_file(Store *s, Str path, Entry *out, Diag *diag);
// The kind, size, time and version at each path. Neighbours that share a folder cost much less this
// way.
MUST_USE bool store_stat_files(Store *s, Strs paths, Entry *out, Diag *diag);
// The names in a folder, in byte order; none if there is no such folder.
MUST_USE bool store_list(Store *s, Str folder, Arena *arena, Strs *out, Diag *diag);
typedef struct {
    Str name;
    EntryKind kind;  // ENTRY_OTHER also for a link or a mount, and where only `store_stat` knows.
    const Entry *measured;  // What `store_stat` would give, if the listing told that too.
} FolderEntry;
typedef LIST(FolderEntry) FolderEntries;
// Like `store_list`, with the names that lead to mounts too.
MUST_USE bool store_list_entries(Store *s, Str folder, Arena *arena, FolderEntries *out,
                                 Diag *diag);
MUST_USE bool store_make_folder(Store *s, Str folder, Diag *diag);
// Makes the names in a folder durable, if it is there, and in up to `parents` of those above it.
MUST_USE bool store_sync_folder(Store *s, Str folder, int parents, Diag *diag);

typedef enum { MOVE_IF_ABSENT, MOVE_REPLACING } MoveMode;
// Moves a file, or on this machine a folder, into a folder that exists.
MUST_USE bool store_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag);
// Writes a whole file in the folder `via`, where a killed process may leave it, and moves it.
MUST_USE bool store_put(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved,
                        Diag *diag);
// Gives a file a second name, or where that can't be a copy, and marks it as modified now. Its
// folders are made. The name is durable once its folder is synced.
MUST_USE bool store_link(Store *s, Str from, Str to, Diag *diag);
// Removes a file, a link, or a folder with all that it holds, if it is there. This is not durable.
MUST_USE bool store_remove(Store *s, Str path, Diag *diag);
// The same for paths that are not folders, in far fewer requests.
MUST_USE bool store_remove_files(Store *s, Strs paths, Diag *diag);
// Removes `folder` and then its parents while they are empty and longer than `kept`.
void store_prune(Store *s, Str folder, Str kept);

typedef enum { LOCK_SHARED, LOCK_EXCLUSIVE } LockMode;
typedef enum { LOCK_TAKEN, LOCK_BUSY, LOCK_NO_FOLDER } LockResult;
// Locks a folder, without waiting, until `arena` closes or the process dies.
MUST_USE bool store_lock(Store *s, Str folder, LockMode mode, Arena *arena, LockResult *out,
                         Diag *diag);
// Waits for it instead, until `waiter` is cancelled.
MUST_USE bool store_await_lock(Store *s, Str folder, LockMode mode, Runtime *waiter, Arena *arena,
                               LockResult *out, Diag *diag);
// Makes a folder under `parent` and locks it, to show that its owner lives. It is not durable.
MUST_USE bool store_claim_folder(Store *s, Str parent, Arena *arena, Str *out, Diag *diag);
// The claimed folders under `parent` whose owners are gone, now locked by `arena`.
MUST_USE bool store_abandoned_folders(Store *s, Str parent, Arena *arena, Strs *out, Diag *diag);

// A name for a place that holds in a process with other mounts: a lake path inside the lake, and
// a URL outside it. Two paths that lead to one place have one address.
MUST_USE bool store_address(Store *s, Str path, Arena *arena, Str *out, Diag *diag);
// A lake path for an address, which need not be under any mount. No script can spell it.
Str store_path_at(Arena *arena, Str address);
bool store_is_address(Str text);
