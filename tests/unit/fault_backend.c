#include "fault_backend.h"

#include <errno.h>

bool fault_has_fired(const FaultBackend *f) {
    return f->failing_call && f->calls >= f->failing_call;
}

// Counts a call, and says whether it is to reach the local back end.
static bool passes(Backend *b, bool writes) {
    FaultBackend *f = (FaultBackend *)b;
    f->calls++;
    if (writes && f->read_only) return false;
    if (f->mode == FAULT_CRASH) return !fault_has_fired(f);
    return f->mode == FAULT_LANDED || f->calls != f->failing_call;
}

static int reported(Backend *b, int error) {
    const FaultBackend *f = (FaultBackend *)b;
    return f->calls == f->failing_call ? EIO : error;
}

#define FORWARD(b, writes, call, ...) \
    (passes(b, writes) ? reported(b, local_backend()->call(local_backend(), __VA_ARGS__)) : EIO)

static int faulty_stat(Backend *b, const char *name, Entry *out) {
    int error = FORWARD(b, false, stat, name, out);
    if (!error && ((FaultBackend *)b)->read_only) out->writable = false;
    return error;
}

static int faulty_stat_names(Backend *b, const char *folder, Strs names, Arena *arena, Entry *out) {
    return FORWARD(b, false, stat_names, folder, names, arena, out);
}

static int faulty_list(Backend *b, const char *folder, Arena *arena, FolderEntries *out) {
    return FORWARD(b, false, list, folder, arena, out);
}

static int faulty_open(Backend *b, const char *name, OpenMode mode, int *handle, Entry *entry) {
    int opened = -1, error = FORWARD(b, mode != OPEN_READ, open, name, mode, &opened, entry);
    if (!error) *handle = opened;
    if (error && opened >= 0) b->close(b, opened);
    return error;
}

static int faulty_read(Backend *b, int handle, uint64_t offset, void *out, size_t size) {
    return FORWARD(b, false, read, handle, offset, out, size);
}

static int faulty_write(Backend *b, int handle, uint64_t offset, Str bytes) {
    return FORWARD(b, true, write, handle, offset, bytes);
}

// No test cuts the power, so none need wait for the disk.
static int faulty_sync(Backend *b, int handle) {
    (void)handle;
    ((FaultBackend *)b)->syncs++;
    return passes(b, false) ? reported(b, 0) : EIO;
}

static int faulty_lock(Backend *b, int handle, LockMode mode) {
    return FORWARD(b, false, lock, handle, mode);
}

static int faulty_make_folder(Backend *b, const char *name) {
    return FORWARD(b, true, make_folder, name);
}

static int faulty_move(Backend *b, const char *from, const char *to, MoveMode mode) {
    const FaultBackend *f = (FaultBackend *)b;
    if (f->before_move) f->before_move(to);
    return FORWARD(b, true, move, from, to, mode);
}

static int faulty_link(Backend *b, const char *from, const char *to) {
    return FORWARD(b, true, link, from, to);
}

static int faulty_remove(Backend *b, const char *name) { return FORWARD(b, true, remove, name); }

FaultBackend fault_backend(void) {
    return (FaultBackend){.backend = {.real_name = local_backend()->real_name,
                                      .stat = faulty_stat,
                                      .stat_names = faulty_stat_names,
                                      .list = faulty_list,
                                      .open = faulty_open,
                                      .read = faulty_read,
                                      .write = faulty_write,
                                      .sync = faulty_sync,
                                      .lock = faulty_lock,
                                      .close = local_backend()->close,
                                      .make_folder = faulty_make_folder,
                                      .move = faulty_move,
                                      .link = faulty_link,
                                      .remove = faulty_remove}};
}
