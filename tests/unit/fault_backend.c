#include "fault_backend.h"

#include <errno.h>

#include "store/path.h"

typedef enum { LOOKS, CHANGES, NEEDS_ROOM } Effect;

// One call on its way through.
typedef struct {
    FaultBackend *faults;
    const char *name;
    bool passes;  // To the local back end.
    int fault;    // What the caller is told, whatever happened; 0 for the truth.
    int error;
} Call;

bool fault_has_fired(const FaultBackend *f) {
    return f->failing_call && f->calls >= f->failing_call;
}

static Call begin_call(Backend *b, const char *name, Effect effect) {
    FaultBackend *f = (FaultBackend *)b;
    int number = ++f->calls;
    bool fired = f->failing_call && number >= f->failing_call;
    int fault = f->mode == FAULT_FULL    ? (fired && effect == NEEDS_ROOM ? ENOSPC : 0)
                : f->mode == FAULT_CRASH ? (fired ? EIO : 0)
                                         : (number == f->failing_call ? EIO : 0);
    if (effect != LOOKS && f->read_only) return (Call){f, name, .fault = EIO};
    return (Call){f, name, !fault || f->mode == FAULT_LANDED, .fault = fault};
}

static int end_call(Call call, const char *name, int handle, uint64_t offset, Str other) {
    if (call.faults->trace) {
        Arena *arena = arena_open(NULL);
        Str first = percent_encode(arena, str_from(name), "/-_."),
            second = percent_encode(arena, other, "/-_.");
        fprintf(call.faults->trace, "%s %d %.*s %d %llu %.*s\n", call.name,
                call.passes && !call.error, STR_ARG(first), handle, (unsigned long long)offset,
                STR_ARG(second));
        arena_close(arena);
    }
    return call.fault ? call.fault : call.error;
}

static int end_named(Call call, const char *name) { return end_call(call, name, 0, 0, STR("")); }

#define FORWARD(call, function, ...) \
    (call.error = call.passes ? call.faults->local->function(call.faults->local, __VA_ARGS__) : 0)

static int faulty_stat(Backend *b, const char *name, Entry *out) {
    Call call = begin_call(b, "stat", LOOKS);
    FORWARD(call, stat, name, out);
    if (call.faults->read_only) out->writable = false;
    return end_named(call, name);
}

static int faulty_stat_names(Backend *b, const char *folder, Strs names, Arena *arena, Entry *out) {
    Call call = begin_call(b, "stat", LOOKS);
    FORWARD(call, stat_names, folder, names, arena, out);
    return end_named(call, folder);
}

static int faulty_list(Backend *b, const char *folder, Arena *arena, FolderEntries *out) {
    Call call = begin_call(b, "list", LOOKS);
    FORWARD(call, list, folder, arena, out);
    return end_named(call, folder);
}

static int faulty_open(Backend *b, const char *name, OpenMode mode, int *handle, Entry *entry) {
    static const char *const names[] = {[OPEN_READ] = "open",
                                        [OPEN_NEW] = "create",
                                        [OPEN_UNCACHED] = "open",
                                        [OPEN_NAMELESS] = "spill"};
    Call call = begin_call(b, names[mode], mode == OPEN_READ ? LOOKS : NEEDS_ROOM);
    int opened = -1;
    FORWARD(call, open, name, mode, &opened, entry);
    int error = end_call(call, name, opened, 0, STR(""));
    if (!error) *handle = opened;
    if (error && opened >= 0) b->close(b, opened);
    return error;
}

static int faulty_read(Backend *b, int handle, uint64_t offset, void *out, size_t size) {
    Call call = begin_call(b, "read", LOOKS);
    FORWARD(call, read, handle, offset, out, size);
    return end_named(call, "");
}

static int faulty_write(Backend *b, int handle, uint64_t offset, Str bytes) {
    Call call = begin_call(b, "write", NEEDS_ROOM);
    if (call.fault == ENOSPC) bytes.len /= 2;
    call.passes |= call.fault == ENOSPC;
    FORWARD(call, write, handle, offset, bytes);
    return end_call(call, "", handle, offset, bytes);
}

// Power cuts are worked out from the trace, so no test need wait for the disk.
static int faulty_sync(Backend *b, int handle) {
    ((FaultBackend *)b)->syncs++;
    return end_call(begin_call(b, "sync", LOOKS), "", handle, 0, STR(""));
}

static int faulty_lock(Backend *b, int handle, LockMode mode, bool waits) {
    Call call = begin_call(b, "lock", LOOKS);
    call.faults->waits += waits;
    FORWARD(call, lock, handle, mode, waits);
    return end_named(call, "");
}

static int faulty_make_folder(Backend *b, const char *name) {
    Call call = begin_call(b, "make_folder", NEEDS_ROOM);
    // A full disk still says that a folder is there.
    if (call.fault == ENOSPC && !call.faults->local->stat(call.faults->local, name, &(Entry){0}))
        call.fault = EEXIST;
    FORWARD(call, make_folder, name);
    return end_named(call, name);
}

static int faulty_move(Backend *b, const char *from, const char *to, MoveMode mode) {
    const FaultBackend *f = (FaultBackend *)b;
    if (f->before_move) f->before_move(to);
    Call call = begin_call(b, "move", CHANGES);
    FORWARD(call, move, from, to, mode);
    return end_call(call, from, 0, 0, str_from(to));
}

static int faulty_link(Backend *b, const char *from, const char *to) {
    Call call = begin_call(b, "link", NEEDS_ROOM);
    FORWARD(call, link, from, to);
    return end_call(call, from, 0, 0, str_from(to));
}

static int faulty_remove(Backend *b, const char *name) {
    Call call = begin_call(b, "remove", CHANGES);
    FORWARD(call, remove, name);
    return end_named(call, name);
}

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
                                      .remove = faulty_remove},
                          .local = local_backend()};
}
