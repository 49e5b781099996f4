// What a kind of storage provides: `disk` is this machine's folders, and `cloud` an object store.
// Each call is that of store.h with the like name, for paths that lie in the medium.
#pragma once

#include "store/ahead.h"
#include "store/internal.h"

// What an object store fetches with the request that opens a file.
typedef struct {
    ByteRange range;
    bool in_background;  // `await_open` must follow.
} FirstRead;

typedef struct {
    bool (*stat)(Store *s, Str path, Entry *out, Diag *diag);
    bool (*stat_file)(Store *s, Str path, Entry *out, Diag *diag);
    // Of paths in one folder. `out` is zeroed.
    bool (*stat_siblings)(Store *s, Strs paths, Arena *arena, Entry *out, Diag *diag);
    bool (*list)(Store *s, Str folder, Arena *arena, FolderEntries *out, Diag *diag);  // Unsorted.
    // Null where folders are only what names have in common.
    bool (*make_folder)(Store *s, Str folder, Diag *diag);
    bool (*sync_folder)(Store *s, Str folder, int parents, Diag *diag);
    void (*prune)(Store *s, Str folder, Str kept);
    // For paths that `are_together`.
    bool (*move)(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag);
    bool (*link)(Store *s, Str from, Str to, Arena *arena, Diag *diag);
    bool (*remove_files)(Store *s, Strs paths, Diag *diag);
    bool (*remove)(Store *s, Str path, Diag *diag);

    bool (*read_whole)(Store *s, Str path, Arena *arena, Str *out, Diag *diag);
    bool (*put)(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved, Diag *diag);

    bool (*open_file)(Store *s, Str path, FirstRead first, Arena *arena, InFile **out, Diag *diag);
    bool (*read)(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag);
    // Null where a read does not wait long.
    bool (*await_open)(InFile *file, Diag *diag);
    void (*expect)(InFile *file, ByteRanges ranges, ReadCount count);

    bool (*new_file)(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag);
    bool (*write)(OutFile *file, uint64_t offset, Str bytes, Diag *diag);
    bool (*finish)(OutFile *file, Diag *diag);
} Medium;

extern const Medium disk_medium, cloud_medium;

static inline const Medium *medium_of(Store *s, Str path) {
    return store_is_remote(s, path) ? &cloud_medium : &disk_medium;
}

// A medium's own files start with these.
struct InFile {
    const Medium *medium;
    Store *store;
    Str path;
    uint64_t size, version;
    Str etag;  // Only of an object.
};

struct OutFile {
    const Medium *medium;
    bool skips_cache;
};

// files.c
MUST_USE bool fail_missing(Store *s, Str path, Diag *diag);
MUST_USE bool fail_not_file(Str path, EntryKind kind, Diag *diag);
// Through this process, between any two places.
MUST_USE bool copy_file(Store *s, Str from, Str to, Diag *diag);
MUST_USE bool copy_open_file(InFile *source, Str to, Arena *arena, Diag *diag);
