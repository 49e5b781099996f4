#include "store/path.h"

#include <string.h>

#include "base/runtime.h"

Str path_join(Arena *arena, Str folder, Str name) {
    if (!name.len) return folder;
    size_t start = folder.len + !str_ends_with(folder, STR("/"));
    char *path = arena_alloc(arena, start + name.len + 1);
    if (folder.len) memcpy(path, folder.ptr, folder.len);
    path[start - 1] = '/';
    memcpy(path + start, name.ptr, name.len);
    return (Str){path, start + name.len};
}

Str path_temporary(Arena *arena, Str folder) {
    Str id = random_uuid(arena);
    return path_join(arena, folder, str_format(arena, TEMPORARY_PREFIX "%.*s", STR_ARG(id)));
}

Str path_name(Str path) {
    size_t start = path.len;
    while (start && path.ptr[start - 1] != '/') start--;
    return str_slice(path, start, path.len);
}

Str path_parent(Str path) {
    size_t end = path.len - path_name(path).len;
    return str_slice(path, 0, end > 1 ? end - 1 : end);
}

bool path_within(Str path, Str folder) {
    if (!str_starts_with(path, folder)) return false;
    return path.len == folder.len || str_is(folder, "/") || path.ptr[folder.len] == '/';
}

Str path_next_step(Str *rest) {
    size_t end = 0;
    while (end < rest->len && rest->ptr[end] != '/') end++;
    Str step = str_slice(*rest, 0, end);
    *rest = str_slice(*rest, MIN(end + 1, rest->len), rest->len);
    return step;
}

bool path_normalize(Arena *arena, Str path, Str *out) {
    Builder normal = {.arena = arena};
    while (path.len) {
        Str step = path_next_step(&path);
        if (str_is(step, "..")) {
            if (!normal.len) return false;
            normal.len -= path_name(builder_str(&normal)).len + 1;
        } else if (step.len && !str_is(step, ".")) {
            builder_char(&normal, '/');
            builder_add(&normal, step);
        }
    }
    *out = normal.len ? builder_str(&normal) : STR("/");
    return true;
}
