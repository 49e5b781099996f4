#include "store/conditional.h"

#include "store/cloud/cloud.h"

int64_t store_now_ns(Store *s, Str path) {
    Arena *arena = arena_open(NULL);
    ObjectPlace place;
    int64_t now_ns = locate_object(s, path, arena, &place, &(Diag){0})
                         ? container_now_ns(place.container)
                         : clock_now_us() * 1000;
    arena_close(arena);
    return now_ns;
}

bool store_head(Store *s, Str path, Arena *arena, Blob *out, Diag *diag) {
    ObjectPlace place;
    *out = (Blob){0};
    TRY(locate_object(s, path, arena, &place, diag));
    TRY(!place.key.len || object_stat(place.container, place.key, arena, out, diag));
    out->key = path;
    return true;
}

bool store_get(Store *s, Str path, Arena *arena, Blob *out, Str *bytes, Diag *diag) {
    ObjectPlace place;
    *out = (Blob){0};
    *bytes = STR("");
    TRY(locate_object(s, path, arena, &place, diag));
    TRY(!place.key.len || object_get(place.container, place.key, arena, out, bytes, diag));
    out->key = path;
    return true;
}

bool store_list_objects(Store *s, Str folder, Arena *arena, Blobs *out, Diag *diag) {
    ObjectPlace place;
    Blobs all;
    TRY(locate_object(s, folder, arena, &place, diag));
    Str prefix = folder_prefix(arena, place.key);
    TRY(objects_list(place.container, prefix, true, arena, &all, diag));
    *out = (Blobs){all.items, 0, all.capacity};
    EACH (object, all) {
        Str below = str_slice(object->key, prefix.len, object->key.len);
        if (!has_plain_steps(below)) continue;
        object->key = path_join(arena, folder, below);
        out->items[out->count++] = *object;
    }
    return true;
}

bool store_put_if(Store *s, Str path, Str bytes, Precondition condition, Arena *arena, Written *out,
                  Diag *diag) {
    ObjectPlace place;
    return locate_file(s, path, arena, &place, diag) &&
           object_put(place.container, place.key, bytes, condition, arena, out, diag);
}

static bool locate_copy(Store *s, Str from, Str to, Arena *arena, ObjectPlace *source,
                        ObjectPlace *target, Diag *diag) {
    TRY(locate_file(s, from, arena, source, diag) && locate_file(s, to, arena, target, diag));
    return source->container == target->container ||
           FAIL(diag, E_INTERNAL, NOWHERE, "%s and %s are in different containers",
                show_path(from).text, show_path(to).text);
}

bool store_copy_if(Store *s, Str from, Str to, Precondition condition, Arena *arena, Written *out,
                   Diag *diag) {
    ObjectPlace source, target;
    return locate_copy(s, from, to, arena, &source, &target, diag) &&
           object_copy(target.container, source.key, target.key, condition, arena, out, diag);
}

bool store_check_copy(Store *s, Str from, uint64_t size, Str to, Arena *arena, Diag *diag) {
    ObjectPlace source, target;
    return locate_copy(s, from, to, arena, &source, &target, diag) &&
           object_check_copy(target.container, source.key, size, target.key, diag);
}

bool store_remove_if(Store *s, Str path, Str etag, Diag *diag) {
    Arena *arena = arena_open(NULL);
    ObjectPlace place;
    bool ok = locate_file(s, path, arena, &place, diag) &&
              object_delete(place.container, place.key, etag, diag);
    arena_close(arena);
    return ok;
}
