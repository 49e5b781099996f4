#include "store/swap.h"

#include "store/conditional.h"
#include "store/internal.h"

bool store_fetch(Store *s, Str path, Arena *arena, Fetched *out, Diag *diag) {
    *out = (Fetched){.bytes = STR("")};
    if (store_is_remote(s, path)) {
        Blob object;
        Str bytes;
        TRY(store_get(s, path, arena, &object, &bytes, diag));
        if (object.exists) *out = (Fetched){true, bytes, object.etag, object.modified_ns};
        return true;
    }
    const char *name;
    Backend *b = s->backend;
    Entry entry;
    int handle;
    TRY(locate(s, path, arena, &name, diag));
    int error = b->open(b, name, OPEN_READ, &handle, &entry);
    if (error) return is_missing(error) || succeeded(error, "open", path, diag);
    char *bytes = arena_alloc(arena, entry.kind == ENTRY_FILE ? entry.size + 1 : 1);
    if (entry.kind == ENTRY_FILE) error = b->read(b, handle, 0, bytes, entry.size);
    b->close(b, handle);
    // `store_read` has the words for what is not a file.
    if (entry.kind != ENTRY_FILE) return store_read(s, path, arena, &out->bytes, diag);
    *out = (Fetched){true, {bytes, entry.size}, .modified_ns = entry.modified_ns};
    return succeeded(error, "read", path, diag);
}

typedef struct {
    Store *store;
    Strs paths;
    Fetched *out;
} Fetching;

static bool fetch_one(void *context, size_t index, Arena *arena, Diag *diag) {
    const Fetching *f = context;
    return store_fetch(f->store, f->paths.items[index], arena, &f->out[index], diag);
}

bool store_fetch_all(Store *s, Strs paths, Arena *arena, Fetched *out, Diag *diag) {
    return !paths.count || store_run_errands(s, paths.items[0], paths.count, fetch_one,
                                             &(Fetching){s, paths, out}, arena, diag);
}

bool store_swap(Store *s, Str path, const Fetched *seen, Str bytes, bool *swapped, Diag *diag) {
    if (!store_is_remote(s, path))
        return store_put(s, path, bytes, path_parent(path), MOVE_REPLACING, swapped, diag);
    Arena *arena = arena_open(NULL);
    Written written = {0};
    bool ok = store_put_if(s, path, bytes, (Precondition){!seen->exists, seen->etag}, arena,
                           &written, diag);
    *swapped = written.applied;
    arena_close(arena);
    return ok;
}
