// Second names for files.
#include <errno.h>

#include "store/internal.h"

enum { COPY_BYTES = 1 << 20 };

static MUST_USE bool copy_file(Store *s, Str from, Str to, Arena *arena, Diag *diag) {
    InFile *source;
    OutFile *target;
    TRY(store_open_file(s, from, arena, &source, diag) &&
        store_new_file(s, to, arena, &target, diag));
    uint64_t size = in_file_size(source);
    char *bytes = arena_alloc(arena, MIN(size, COPY_BYTES));
    for (uint64_t offset = 0; offset < size; offset += COPY_BYTES) {
        Str piece = {bytes, MIN(size - offset, COPY_BYTES)};
        TRY(in_file_read(source, offset, bytes, piece.len, diag));
        TRY(out_file_write(target, offset, piece, diag));
    }
    return out_file_finish(target, diag);
}

// Another file system, one without links, another user's file, or too many names.
static bool rules_out_link(int error) {
    return error == EXDEV || error == EPERM || error == EACCES || error == EROFS ||
           error == EOPNOTSUPP || error == ENOSYS || error == EMLINK;
}

static MUST_USE bool link_file(Store *s, Str from, Str to, Arena *arena, Diag *diag) {
    // The bytes of a scratch file were never synced.
    if (is_lasting(s, from) != is_lasting(s, to)) return copy_file(s, from, to, arena, diag);
    const char *source, *target;
    TRY(store_make_folder(s, path_parent(to), diag));
    TRY(locate(s, from, arena, &source, diag) && locate(s, to, arena, &target, diag));
    int error = s->backend->link(s->backend, source, target);
    // After ENOENT, copying makes a pruned folder again or reports the missing file.
    if (error == ENOENT || rules_out_link(error)) return copy_file(s, from, to, arena, diag);
    return succeeded(error, "link", to, diag);
}

bool store_link(Store *s, Str from, Str to, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = link_file(s, from, to, arena, diag);
    arena_close(arena);
    return ok;
}
