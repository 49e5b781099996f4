// Names in folders, wherever they lie: what mounts add, and what two media need between them.
#include <stdlib.h>

#include "store/medium.h"

bool store_stat(Store *s, Str path, Entry *out, Diag *diag) {
    return medium_of(s, path)->stat(s, path, out, diag);
}

bool store_stat_file(Store *s, Str path, Entry *out, Diag *diag) {
    return medium_of(s, path)->stat_file(s, path, out, diag);
}

static bool is_mounted(const Store *s, Str path) {
    EACH (mount, s->mounts) {
        if (str_equal(mount->prefix, path)) return true;
    }
    return false;
}

// The paths from `first` on that lie in one folder. A mount's own path stands alone.
static Strs siblings_from(const Store *s, Strs paths, size_t first) {
    Str folder = path_parent(paths.items[first]);
    size_t end = first + 1;
    while (end < paths.count && str_equal(path_parent(paths.items[end]), folder) &&
           !is_mounted(s, paths.items[end]) && !is_mounted(s, paths.items[first]))
        end++;
    return (Strs){paths.items + first, end - first, 0};
}

typedef struct {
    Store *store;
    Strs paths;
    LIST(Strs) families;
    Entry *out;
} Survey;

static bool stat_family(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    const Survey *survey = context;
    Store *s = survey->store;
    Strs family = survey->families.items[index];
    Entry *out = survey->out + (family.items - survey->paths.items);
    if (is_mounted(s, family.items[0])) return store_stat(s, family.items[0], out, diag);
    memset(out, 0, family.count * sizeof *out);
    Arena *arena = arena_open(NULL);
    bool ok = medium_of(s, family.items[0])->stat_siblings(s, family, arena, out, diag);
    arena_close(arena);
    return ok;
}

bool store_stat_files(Store *s, Strs paths, Entry *out, Diag *diag) {
    if (!paths.count) return true;
    Arena *arena = arena_open(NULL);
    Survey survey = {s, paths, .out = out};
    for (size_t first = 0; first < paths.count;) {
        Strs family = siblings_from(s, paths, first);
        APPEND(arena, &survey.families, family);
        first += family.count;
    }
    bool ok = store_each(s, paths.items[0], survey.families.count, stat_family, &survey, diag);
    arena_close(arena);
    return ok;
}

static int compare_entries(const void *a, const void *b) {
    return str_compare(((const FolderEntry *)a)->name, ((const FolderEntry *)b)->name);
}

static void add_mounts(const Store *s, Str folder, Arena *arena, FolderEntries *entries) {
    EACH (mount, s->mounts) {
        Str path = mount->prefix;
        // An account or a drive is not a name in the lake's root.
        Str rest = str_slice(path, 1, path.len), top = path_next_step(&rest);
        if (folder.len == 1 && memchr(top.ptr, ':', top.len)) continue;
        if (path.len == folder.len || !path_within(path, folder)) continue;
        while (path_parent(path).len > folder.len) path = path_parent(path);
        size_t i = 0;
        while (i < entries->count && !str_equal(entries->items[i].name, path_name(path))) i++;
        FolderEntry *entry = i < entries->count ? &entries->items[i] : PUSH(arena, entries);
        *entry = (FolderEntry){.name = path_name(path),
                               .kind = path.len < mount->prefix.len ? ENTRY_FOLDER : ENTRY_OTHER};
    }
}

static MUST_USE bool list(Store *s, Str folder, bool with_mounts, Arena *arena, FolderEntries *out,
                          Diag *diag) {
    *out = (FolderEntries){0};
    TRY(medium_of(s, folder)->list(s, folder, arena, out, diag));
    if (with_mounts) add_mounts(s, folder, arena, out);
    if (out->count) qsort(out->items, out->count, sizeof *out->items, compare_entries);
    return true;
}

bool store_list_entries(Store *s, Str folder, Arena *arena, FolderEntries *out, Diag *diag) {
    return list(s, folder, true, arena, out, diag);
}

bool store_list(Store *s, Str folder, Arena *arena, Strs *out, Diag *diag) {
    FolderEntries entries;
    *out = (Strs){0};
    TRY(list(s, folder, false, arena, &entries, diag));
    EACH (entry, entries) APPEND(arena, out, entry->name);
    return true;
}

bool store_make_folder(Store *s, Str folder, Diag *diag) {
    const Medium *medium = medium_of(s, folder);
    return !medium->make_folder || medium->make_folder(s, folder, diag);
}

bool store_sync_folder(Store *s, Str folder, int parents, Diag *diag) {
    const Medium *medium = medium_of(s, folder);
    return !medium->sync_folder || medium->sync_folder(s, folder, parents, diag);
}

void store_prune(Store *s, Str folder, Str kept) {
    const Medium *medium = medium_of(s, folder);
    if (medium->prune) medium->prune(s, folder, kept);
}

// An upload takes no condition, and a file on this machine has to appear by a rename.
static bool copy_across(Store *s, Str from, Str to, MoveMode mode, Arena *arena, bool *copied,
                        Diag *diag) {
    Str bytes, draft = path_temporary(arena, path_parent(to));
    if (store_is_remote(s, to)) {
        if (mode == MOVE_REPLACING) return *copied = copy_file(s, from, to, diag);
        return store_read(s, from, arena, &bytes, diag) && store_create(s, to, bytes, copied, diag);
    }
    bool ok = copy_file(s, from, draft, diag) && store_move(s, draft, to, mode, copied, diag);
    if (!*copied) (void)!store_remove(s, draft, &(Diag){0});
    return ok;
}

bool store_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag) {
    *moved = false;
    Arena *arena = arena_open(NULL);
    bool ok = are_together(s, from, to, arena)
                  ? medium_of(s, to)->move(s, from, to, mode, moved, diag)
                  : copy_across(s, from, to, mode, arena, moved, diag) &&
                        (!*moved || store_remove_files(s, (Strs){&from, 1, 1}, diag));
    arena_close(arena);
    return ok;
}

bool store_link(Store *s, Str from, Str to, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = are_together(s, from, to, arena) ? medium_of(s, to)->link(s, from, to, arena, diag)
                                               : copy_file(s, from, to, diag);
    arena_close(arena);
    return ok;
}

bool store_remove(Store *s, Str path, Diag *diag) {
    return medium_of(s, path)->remove(s, path, diag);
}

bool store_remove_files(Store *s, Strs paths, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < paths.count; first = end) {
        Str leader = paths.items[end++];
        while (end < paths.count && are_together(s, leader, paths.items[end], arena)) end++;
        Strs run = {paths.items + first, end - first, 0};
        ok = medium_of(s, leader)->remove_files(s, run, diag);
    }
    arena_close(arena);
    return ok;
}
