// The bytes of files, wherever they lie.
#include "store/medium.h"

// Little is fetched at first, since a job may hold many files open long before it reads them.
enum { FIRST_BYTES = 64 << 10, COPY_BYTES = 1 << 20 };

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

bool fail_missing(Store *s, Str path, Diag *diag) {
    diag_set(diag, E_NOT_FOUND, NOWHERE, "the file %s does not exist", diag_show(path).text);
    if (is_reserved(path)) return false;  // No user spelled it.
    Arena *arena = arena_open(NULL);
    Str other;
    if (find_other_case(s, path, arena, &other) && !str_equal(other, path))
        diag_hint(diag, "Paths are case-sensitive. Did you mean %s?", diag_show(other).text);
    arena_close(arena);
    return false;
}

bool fail_not_file(Str path, EntryKind kind, Diag *diag) {
    return FAIL(diag, E_BAD_PATH, NOWHERE, "%s is %s", diag_show(path).text,
                kind == ENTRY_FOLDER ? "a folder, not a file" : "not an ordinary file");
}

bool store_open_file(Store *s, Str path, Arena *arena, InFile **out, Diag *diag) {
    FirstRead first = {.range = {0, FIRST_BYTES}};
    return medium_of(s, path)->open_file(s, path, first, arena, out, diag);
}

Str in_file_path(const InFile *file) { return file->path; }
uint64_t in_file_size(const InFile *file) { return file->size; }
uint64_t in_file_version(const InFile *file) { return file->version; }

bool in_file_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag) {
    file->store->bytes_read += size;
    return file->medium->read(file, offset, out, size, diag);
}

bool store_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag) {
    return medium_of(s, path)->new_file(s, path, arena, out, diag);
}

void out_file_skip_cache(OutFile *file) { file->skips_cache = true; }

bool out_file_write(OutFile *file, uint64_t offset, Str bytes, Diag *diag) {
    return file->medium->write(file, offset, bytes, diag);
}

bool out_file_finish(OutFile *file, Diag *diag) { return file->medium->finish(file, diag); }

Traffic store_traffic(Store *s) { return (Traffic){s->bytes_read, s->bytes_spilled}; }

bool store_read(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    TRY(medium_of(s, path)->read_whole(s, path, arena, out, diag));
    s->bytes_read += out->len;
    return true;
}

bool store_put(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved, Diag *diag) {
    return medium_of(s, path)->put(s, path, bytes, via, mode, moved, diag);
}

bool store_create(Store *s, Str path, Str bytes, bool *created, Diag *diag) {
    return store_put(s, path, bytes, path_parent(path), MOVE_IF_ABSENT, created, diag);
}

bool copy_open_file(InFile *source, Str to, Arena *arena, Diag *diag) {
    OutFile *target;
    TRY(store_new_file(source->store, to, arena, &target, diag));
    char *bytes = arena_alloc(arena, MIN(source->size, COPY_BYTES));
    for (uint64_t offset = 0; offset < source->size; offset += COPY_BYTES) {
        Str piece = {bytes, MIN(source->size - offset, COPY_BYTES)};
        TRY(in_file_read(source, offset, bytes, piece.len, diag));
        TRY(out_file_write(target, offset, piece, diag));
    }
    return out_file_finish(target, diag);
}

bool copy_file(Store *s, Str from, Str to, Diag *diag) {
    Arena *arena = arena_open(NULL);
    InFile *source;
    bool ok =
        store_open_file(s, from, arena, &source, diag) && copy_open_file(source, to, arena, diag);
    arena_close(arena);
    return ok;
}
