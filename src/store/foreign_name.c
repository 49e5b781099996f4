#include "store/foreign_name.h"

#include "store/internal.h"

// False if that is not where the path leads, as when a mount hides it.
static bool try_path(Store *s, Str real, Str root, Str prefix, Arena *arena, Str *path) {
    Str found;
    TRY(path_within(real, root));
    Str joined = path_join(arena, prefix, str_slice(real, root.len, real.len));
    return path_normalize(arena, joined, path) && !path_within(*path, STR(OUTSIDE_FOLDER)) &&
           !path_within(*path, STR(OBJECTS_FOLDER)) &&
           find_name(s, *path, arena, &found, &(Diag){0}) && str_equal(found, real);
}

// Hadoop has one more scheme for S3. Nothing is sent to the container.
static bool canonical_container(Str scheme, Str authority, Arena *arena, Str *out) {
    if (str_is(scheme, "s3n")) scheme = STR("s3");
    Str url = str_format(arena, "%.*s://%.*s", STR_ARG(scheme), STR_ARG(authority));
    Arena *trial = arena_open(NULL);
    Container *container;
    bool ok = is_object_url(url) && container_open(trial, url, &container, &(Str){0}, &(Diag){0});
    if (ok) *out = str_copy(arena, container_url(container));
    arena_close(trial);
    return ok;
}

static bool is_near_a_root(const Store *s, Str container) {
    EACH (mount, s->mounts) {
        if (path_within(mount->root, container)) return true;
    }
    return path_within(s->root, container);
}

static bool find_real_name(Store *s, Str name, Arena *arena, Str *real) {
    Str scheme, rest;
    if (!split_url(name, &scheme, &rest)) {
        if (!path_normalize(arena, name, &name)) name = STR("/");
        return !s->backend->real_name(s->backend, str_to_c(arena, name), arena, real);
    }
    Str authority = path_next_step(&rest);
    Str container = str_slice(name, 0, (size_t)(authority.ptr - name.ptr) + authority.len);
    TRY(is_near_a_root(s, container) || canonical_container(scheme, authority, arena, &container));
    TRY(path_normalize(arena, rest, &rest));
    *real = path_join(arena, container, str_slice(rest, 1, rest.len));
    return true;
}

// In a container, a path that starts with '/' starts at its top.
static Str join_name(Arena *arena, Str folder, Str name) {
    Str scheme, rest;
    if (!str_starts_with(name, STR("/"))) return path_join(arena, folder, name);
    if (!split_url(folder, &scheme, &rest)) return name;
    Str authority = path_next_step(&rest);
    return str_format(arena, "%.*s://%.*s%.*s", STR_ARG(scheme), STR_ARG(authority), STR_ARG(name));
}

bool store_path_of_name(Store *s, Str folder, Str name, Arena *arena, Str *path, Diag *diag) {
    Str real, scheme, rest;
    if (!split_url(name, &scheme, &rest)) {
        TRY(find_name(s, folder, arena, &folder, diag));
        name = join_name(arena, folder, name);
    }
    if (find_real_name(s, name, arena, &real)) {
        if (try_path(s, real, s->root, STR("/"), arena, path)) return true;
        EACH (mount, s->mounts) {
            if (try_path(s, real, mount->root, mount->prefix, arena, path)) return true;
        }
        if (try_path(s, real, s->root, STR(INSIDE_FOLDER), arena, path)) return true;
    }
    return fail_outside(without_query(name), diag);
}
