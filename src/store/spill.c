// Nameless files, always on this machine.
#include <errno.h>
#include <sys/mman.h>

#include "store/internal.h"

struct SpillFile {
    Store *store;
    Str description;
    int handle;
    atomic_uint_fast64_t size;
};

static void close_spill(void *argument) {
    const SpillFile *file = argument;
    file->store->backend->close(file->store->backend, file->handle);
}

bool store_new_spill(Store *s, Arena *arena, SpillFile **out, Diag *diag) {
    SpillFile *file = *out = CLONE(arena, (SpillFile){.store = s});
    Str folders[] = {s->root, temporary_folder()};
    int error = ENOENT;
    for (size_t i = is_url(s->root); error && i < COUNT_OF(folders); i++) {
        file->description = str_format(arena, "%.*s/(spill file)", STR_ARG(folders[i]));
        error = s->backend->open(s->backend, str_to_c(arena, folders[i]), OPEN_NAMELESS,
                                 &file->handle, NULL);
    }
    if (!error) arena_defer(arena, close_spill, file);
    return succeeded(error, "create", file->description, diag);
}

bool spill_write(SpillFile *file, uint64_t offset, Str bytes, Diag *diag) {
    Backend *b = file->store->backend;
    return succeeded(b->write(b, file->handle, offset, bytes), "write", file->description, diag);
}

bool spill_append(SpillFile *file, Str bytes, uint64_t *offset, Diag *diag) {
    file->store->bytes_spilled += bytes.len;
    *offset = atomic_fetch_add(&file->size, bytes.len);
    return spill_write(file, *offset, bytes, diag);
}

bool spill_read(SpillFile *file, uint64_t offset, void *out, size_t size, Diag *diag) {
    Backend *b = file->store->backend;
    return succeeded(b->read(b, file->handle, offset, out, size), "read", file->description, diag);
}

static void unmap(void *argument) {
    const Str *mapped = argument;
    munmap((void *)mapped->ptr, mapped->len);
}

bool spill_map(SpillFile *file, Arena *arena, Str *out, Diag *diag) {
    *out = STR("");
    if (!file->size) return true;
    const char *bytes = mmap(NULL, file->size, PROT_READ, MAP_SHARED, file->handle, 0);
    TRY(succeeded(bytes == MAP_FAILED ? errno : 0, "read", file->description, diag));
    *out = (Str){bytes, file->size};
    arena_defer(arena, unmap, CLONE(arena, *out));
    return true;
}
