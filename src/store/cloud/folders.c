// An object store's keys, seen as files in folders.
#include <stdlib.h>
#include <xxhash.h>

#include "store/cloud/cloud.h"
#include "store/conditional.h"

Str folder_prefix(Arena *arena, Str key) {
    return key.len ? str_format(arena, "%.*s/", STR_ARG(key)) : key;
}

bool has_plain_steps(Str key) {
    TRY(key.len && !str_ends_with(key, STR("/")) && !memchr(key.ptr, 0, key.len));
    while (key.len) {
        Str step = path_next_step(&key);
        TRY(step.len && !str_is(step, ".") && !str_is(step, ".."));
    }
    return true;
}

bool locate_file(Store *s, Str path, Arena *arena, ObjectPlace *out, Diag *diag) {
    return locate_object(s, path, arena, out, diag) &&
           (out->key.len || fail_not_file(path, ENTRY_FOLDER, diag));
}

uint64_t version_of(const Blob *object) {
    return XXH3_64bits_withSeed(object->etag.ptr, object->etag.len, object->size);
}

static Entry entry_of(ObjectPlace place, const Blob *object) {
    Entry entry = {ENTRY_FOLDER, .volume = (uintptr_t)place.container, .writable = true};
    if (!object) return entry;
    entry.kind = ENTRY_FILE;
    entry.size = object->size;
    entry.modified_ns = object->modified_ns;
    entry.identity = entry.version = version_of(object);
    return entry;
}

// Rights are often given for "PREFIX/*" alone, which has neither PREFIX nor the names above it.
static bool is_at_or_above_root(const Store *s, ObjectPlace place, Arena *arena) {
    Str url = path_join(arena, container_url(place.container), place.key);
    EACH (mount, s->mounts) {
        if (path_within(mount->root, url)) return true;
    }
    return !place.key.len || path_within(s->root, url);
}

// Some programs mark a folder with an empty object of its name.
static bool look(Store *s, Str path, bool for_folder, Arena *arena, Entry *out, Diag *diag) {
    ObjectPlace place;
    Blob object = {0};
    bool is_folder = false;
    *out = (Entry){0};
    TRY(locate_object(s, path, arena, &place, diag));
    TRY(is_at_or_above_root(s, place, arena) ||
        object_stat(place.container, place.key, arena, &object, diag));
    if (for_folder && !(object.exists && object.size))
        TRY(objects_any(place.container, folder_prefix(arena, place.key), &is_folder, diag));
    if (is_folder || object.exists) *out = entry_of(place, is_folder ? NULL : &object);
    return true;
}

static bool stat_path(Store *s, Str path, bool for_folder, Entry *out, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = look(s, path, for_folder, arena, out, diag);
    arena_close(arena);
    return ok;
}

static bool cloud_stat(Store *s, Str path, Entry *out, Diag *diag) {
    return stat_path(s, path, true, out, diag);
}

static bool cloud_stat_file(Store *s, Str path, Entry *out, Diag *diag) {
    return stat_path(s, path, false, out, diag);
}

bool fail_no_object(Store *s, Str path, Diag *diag) {
    Entry entry = {0};
    TRY(is_reserved(path) || cloud_stat(s, path, &entry, diag));
    return entry.kind == ENTRY_FOLDER ? fail_not_file(path, entry.kind, diag)
                                      : fail_missing(s, path, diag);
}

static int compare_keys(const void *a, const void *b) {
    return str_compare(((const Blob *)a)->key, ((const Blob *)b)->key);
}

static const Blob *find_key(Blobs objects, Str key) {
    if (!objects.count) return NULL;
    return bsearch(&(Blob){.key = key}, objects.items, objects.count, sizeof(Blob), compare_keys);
}

static bool is_marker(Arena *arena, Blobs objects, const Blob *object) {
    return !object->size && find_key(objects, folder_prefix(arena, object->key));
}

static bool cloud_list(Store *s, Str folder, Arena *arena, FolderEntries *out, Diag *diag) {
    ObjectPlace place;
    Blobs objects;
    TRY(locate_object(s, folder, arena, &place, diag));
    Str prefix = folder_prefix(arena, place.key);
    TRY(objects_list(place.container, prefix, false, arena, &objects, diag));
    EACH (object, objects) {
        bool is_folder = str_ends_with(object->key, STR("/"));
        Str name = str_slice(object->key, prefix.len, object->key.len - is_folder);
        if (!has_plain_steps(name) || (!is_folder && is_marker(arena, objects, object))) continue;
        Entry entry = entry_of(place, is_folder ? NULL : object);
        APPEND(arena, out, (FolderEntry){name, entry.kind, CLONE(arena, entry)});
    }
    return true;
}

typedef struct {
    Store *store;
    Strs paths;
    Entry *out;
} Siblings;

static bool stat_sibling(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    const Siblings *siblings = context;
    return cloud_stat(siblings->store, siblings->paths.items[index], &siblings->out[index], diag);
}

// A listing gives a thousand with each request, but the folder may hold far more than are wanted.
static bool cloud_stat_siblings(Store *s, Strs paths, Arena *arena, Entry *out, Diag *diag) {
    if (paths.count <= STORE_WORKERS)
        return store_each(s, paths.items[0], paths.count, stat_sibling, &(Siblings){s, paths, out},
                          diag);
    ObjectPlace place;
    Blobs objects;
    TRY(locate_object(s, path_parent(paths.items[0]), arena, &place, diag));
    Str prefix = folder_prefix(arena, place.key);
    TRY(objects_list(place.container, prefix, false, arena, &objects, diag));
    for (size_t i = 0; i < paths.count; i++) {
        Str key =
            str_format(arena, "%.*s%.*s", STR_ARG(prefix), STR_ARG(path_name(paths.items[i])));
        const Blob *object = find_key(objects, key);
        if (object && is_marker(arena, objects, object)) object = NULL;
        if (object || find_key(objects, folder_prefix(arena, key)))
            out[i] = entry_of(place, object);
    }
    return true;
}

static bool cloud_read_whole(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    Blob object;
    TRY(store_get(s, path, arena, &object, out, diag));
    return object.exists || fail_no_object(s, path, diag);
}

static bool cloud_put(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved,
                      Diag *diag) {
    (void)via;
    Arena *arena = arena_open(NULL);
    Written written = {0};
    bool ok = store_put_if(s, path, bytes, (Precondition){.absent = mode == MOVE_IF_ABSENT}, arena,
                           &written, diag);
    *moved = ok && (written.applied || mode == MOVE_REPLACING);
    arena_close(arena);
    return ok;
}

static bool cloud_link(Store *s, Str from, Str to, Arena *arena, Diag *diag) {
    return store_copy_if(s, from, to, (Precondition){0}, arena, &(Written){0}, diag);
}

static bool cloud_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Written written = {0};
    bool ok = store_copy_if(s, from, to, (Precondition){.absent = mode == MOVE_IF_ABSENT}, arena,
                            &written, diag);
    *moved = ok && (written.applied || mode == MOVE_REPLACING);
    arena_close(arena);
    return ok && (!*moved || store_remove_if(s, from, STR(""), diag));
}

static bool remove_keys(Store *s, Strs paths, bool with_contents, Arena *arena, Diag *diag) {
    ObjectPlace place = {0};
    Strs keys = {0};
    EACH (path, paths) {
        Blobs inside = {0};
        TRY(locate_file(s, *path, arena, &place, diag));
        TRY(!with_contents || objects_list(place.container, folder_prefix(arena, place.key), true,
                                           arena, &inside, diag));
        EACH (object, inside) APPEND(arena, &keys, object->key);
        if (with_contents) APPEND(arena, &keys, folder_prefix(arena, place.key));
        APPEND(arena, &keys, place.key);
    }
    return objects_delete(place.container, keys, diag);
}

static bool remove_paths(Store *s, Strs paths, bool with_contents, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = remove_keys(s, paths, with_contents, arena, diag);
    arena_close(arena);
    return ok;
}

static bool cloud_remove_files(Store *s, Strs paths, Diag *diag) {
    return remove_paths(s, paths, false, diag);
}

static bool cloud_remove(Store *s, Str path, Diag *diag) {
    return remove_paths(s, (Strs){&path, 1, 1}, true, diag);
}

const Medium cloud_medium = {.stat = cloud_stat,
                             .stat_file = cloud_stat_file,
                             .stat_siblings = cloud_stat_siblings,
                             .list = cloud_list,
                             .move = cloud_move,
                             .link = cloud_link,
                             .remove_files = cloud_remove_files,
                             .remove = cloud_remove,
                             .read_whole = cloud_read_whole,
                             .put = cloud_put,
                             .open_file = cloud_open_file,
                             .read = cloud_read,
                             .await_open = cloud_await_open,
                             .expect = cloud_expect,
                             .new_file = cloud_new_file,
                             .write = cloud_write,
                             .finish = cloud_finish};
