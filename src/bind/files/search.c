// Walks the folders that a pattern can match, a level at a time, so that a sieve sees each whole.
#include <stdlib.h>

#include "bind/files/pattern.h"
#include "store/path.h"

typedef struct {
    Arena *arena;
    Search search;
    StagedOutputs staged;
    Strs followed;  // The addresses of the folders that links have led to.
    const FilePattern *pattern;
    Diag *diag;
} Walk;

static bool is_hidden(Str name) { return name.len && (name.ptr[0] == '_' || name.ptr[0] == '.'); }

static void sift(const Walk *w, FoundFiles *found) {
    if (w->search.sieve && found->count) w->search.sieve->sift(w->search.sieve, found);
}

// A link to a folder is followed once, and never upwards, so no cycle is walked.
static bool follow_link(Walk *w, Str path, bool *followed) {
    Str target, here;
    TRY(store_address(w->search.store, path, w->arena, &target, w->diag) &&
        store_address(w->search.store, path_parent(path), w->arena, &here, w->diag));
    *followed = !path_within(here, target);
    EACH (earlier, w->followed) *followed &= !str_equal(*earlier, target);
    if (*followed) APPEND(w->arena, &w->followed, target);
    return true;
}

// Adds an entry of a folder, if it is a file or a folder that a scan may read.
static bool add_entry(Walk *w, FoundFile file, EntryKind kind, FoundFiles *out) {
    if (kind != ENTRY_FILE && store_is_reserved(w->search.store, file.path)) return true;
    bool wanted = true;
    if (kind == ENTRY_OTHER) {
        Entry entry;
        TRY(store_stat(w->search.store, file.path, &entry, w->diag));
        kind = entry.kind;
        if (kind == ENTRY_FOLDER) TRY(follow_link(w, file.path, &wanted));
    }
    file.stored = file.path;
    file.is_folder = kind == ENTRY_FOLDER;
    if (wanted && (kind == ENTRY_FILE || file.is_folder)) APPEND(w->arena, out, file);
    return true;
}

// A null `glob` matches every name that is not hidden.
static bool match_name(const Walk *w, const FoundFile *folder, const Glob *glob, Str name,
                       FoundFile *out) {
    TRY(w->pattern->is_set ? !str_starts_with(name, STR(TEMPORARY_PREFIX))
                           : !is_hidden(name) || (glob && is_hidden(glob->items[0])));
    *out = (FoundFile){.parts = folder->parts, .holes = w->pattern->holes};
    const Hole *holes = out->holes.count ? out->holes.items + out->parts.count : NULL;
    out->parts.capacity = out->parts.count;  // So that it is copied before it grows.
    TRY(!glob || glob_match(w->arena, *glob, holes, name, &out->parts));
    out->path = path_join(w->arena, folder->path, name);
    return true;
}

static void add_staged(const Walk *w, const FoundFile *folder, const Glob *glob, FoundFiles *out) {
    EACH (output, w->staged) {
        if (!path_within(path_parent(output->path), folder->path)) continue;
        Str step = output->path;
        while (!str_equal(path_parent(step), folder->path)) step = path_parent(step);
        FoundFile file;
        bool is_new = match_name(w, folder, glob, path_name(step), &file);
        EACH (earlier, *out) is_new = is_new && !str_equal(earlier->path, step);
        file.stored = output->staged;
        file.is_folder = step.len < output->path.len;
        if (is_new) APPEND(w->arena, out, file);
    }
}

static bool add_children(Walk *w, const FoundFile *folder, FolderEntries entries, const Glob *glob,
                         FoundFiles *out) {
    EACH (entry, entries) {
        FoundFile file;
        if (!match_name(w, folder, glob, entry->name, &file)) continue;
        file.measured = entry->measured;
        TRY(add_entry(w, file, entry->kind, out));
    }
    add_staged(w, folder, glob, out);
    return true;
}

// Moves the files of `level` to `files`, which may be null, and keeps the folders that are wanted.
static void keep_folders(const Walk *w, FoundFiles *level, FoundFiles *files) {
    FoundFiles folders = {0};
    EACH (entry, *level) {
        FoundFiles *list = entry->is_folder ? &folders : files;
        if (list) APPEND(w->arena, list, *entry);
    }
    *level = folders;
}

typedef struct {
    Store *store;
    FoundFiles folders;
    FolderEntries *entries;
} Listings;

static bool list_folder(void *context, size_t index, Arena *arena, Diag *diag) {
    const Listings *l = context;
    return store_list_entries(l->store, l->folders.items[index].path, arena, &l->entries[index],
                              diag);
}

static bool descend(Walk *w, const Glob *glob, FoundFiles *level) {
    if (!level->count) return true;
    Listings listings = {w->search.store, *level, NEW_ARRAY(w->arena, FolderEntries, level->count)};
    TRY(store_run_errands(listings.store, level->items[0].path, level->count, list_folder,
                          &listings, w->arena, w->diag));
    FoundFiles next = {0};
    for (size_t i = 0; i < level->count; i++)
        TRY(add_children(w, &level->items[i], listings.entries[i], glob, &next));
    *level = next;
    return true;
}

// The files that the entries of `level` stand for.
static bool add_files(Walk *w, FoundFiles level, bool recursive, FoundFiles *out) {
    keep_folders(w, &level, out);
    sift(w, &level);
    do {
        TRY(descend(w, NULL, &level));
        keep_folders(w, &level, out);
    } while (recursive && level.count);
    return true;
}

// A file matches if its own path does, or that of a folder above it.
static bool match_across(Walk *w, const FilePattern *pattern, FoundFiles level, FoundFiles *out) {
    Glob glob = pattern->steps.items[0], first_step = {(Str[]){glob.items[0], STR("")}, 2, 2};
    FoundFiles candidates = {0};
    TRY(descend(w, &first_step, &level) && add_files(w, level, true, &candidates));
    size_t start = pattern->root.len + !str_is(pattern->root, "/");
    EACH (file, candidates) {
        for (Str path = file->path; path.len > start; path = path_parent(path)) {
            file->parts = (Strs){0};
            if (!glob_match(w->arena, glob, NULL, str_slice(path, start, path.len), &file->parts))
                continue;
            APPEND(w->arena, out, *file);
            break;
        }
    }
    return true;
}

bool check_scan_root(Store *store, Str path, Diag *diag) {
    if (!store_is_reserved(store, path)) return true;
    diag_set(diag, E_BAD_PATH, NOWHERE, "cannot read %s: it lies in catalog/ or _tarn/",
             diag_show(path).text);
    diag_hint(diag, "Those folders hold the lake's tables and its log. Read a table by its name.");
    return false;
}

static bool find_root(Walk *w, Str path, FoundFile *out) {
    Entry entry = {.kind = ENTRY_FOLDER};
    TRY(check_scan_root(w->search.store, path, w->diag));
    // A file set's root need not exist, so listing it is enough.
    TRY(w->pattern->holes.count || store_stat(w->search.store, path, &entry, w->diag));
    *out = (FoundFile){path, path, .is_folder = entry.kind == ENTRY_FOLDER,
                       .measured = CLONE(w->arena, entry)};
    EACH (output, w->staged) out->is_folder |= path_within(path_parent(output->path), path);
    if (out->is_folder || entry.kind == ENTRY_FILE) return true;
    InFile *file;  // Opening it gives the reason, and a name that differs only in case.
    TRY(!store_open_file(w->search.store, path, w->arena, &file, w->diag) &&
        w->diag->code == E_NOT_FOUND);
    Diag cause = *w->diag;
    diag_set(w->diag, E_NOT_FOUND, NOWHERE, "there is no file or folder %s", diag_show(path).text);
    diag_hint(w->diag, "%s", cause.hint[0] ? cause.hint : "Check --lake and --mount.");
    return false;
}

static bool match_pattern(Walk *w, const FilePattern *pattern, FoundFiles *out) {
    FoundFiles level = {0};
    w->pattern = pattern;
    TRY(find_root(w, pattern->root, PUSH(w->arena, &level)));
    if (pattern->crosses && pattern->steps.count) return match_across(w, pattern, level, out);
    EACH (glob, pattern->steps) {
        keep_folders(w, &level, NULL);
        sift(w, &level);
        TRY(descend(w, glob, &level));
    }
    if (!pattern->is_set) return add_files(w, level, pattern->recursive, out);
    keep_folders(w, &level, out);
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return str_compare(((const FoundFile *)a)->path, ((const FoundFile *)b)->path);
}

bool find_files(Arena *arena, Search search, FilePatterns patterns, FoundFiles *out, Diag *diag) {
    Walk w = {arena, search, .diag = diag};
    if (search.transaction) w.staged = catalog_staged_outputs(search.transaction, arena);
    FoundFiles all = {0};
    EACH (pattern, patterns) TRY(match_pattern(&w, pattern, &all));
    if (all.count) qsort(all.items, all.count, sizeof(FoundFile), compare_paths);
    *out = (FoundFiles){all.items, 0, all.capacity};
    EACH (file, all) {
        if (!out->count || !str_equal(out->items[out->count - 1].path, file->path))
            out->items[out->count++] = *file;
    }
    sift(&w, out);
    return true;
}
