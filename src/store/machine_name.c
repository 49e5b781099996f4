#include "store/machine_name.h"

#include "store/internal.h"

// False if that is not where the path leads, as when a mount hides it.
static bool try_path(Store *s, Str real, Str root, Str prefix, Arena *arena, Str *path) {
    Str found;
    TRY(path_within(real, root));
    Str joined = path_join(arena, prefix, str_slice(real, root.len, real.len));
    return path_normalize(arena, joined, path) && !path_within(*path, STR(OUTSIDE_FOLDER)) &&
           store_local_path(s, *path, arena, &found, &(Diag){0}) && str_equal(found, real);
}

bool store_path_of_name(Store *s, Str name, Arena *arena, Str *path, Diag *diag) {
    Str real;
    if (!s->backend->real_name(s->backend, str_to_c(arena, name), arena, &real)) {
        if (try_path(s, real, s->root, STR("/"), arena, path)) return true;
        EACH (mount, s->mounts) {
            if (try_path(s, real, mount->root, mount->prefix, arena, path)) return true;
        }
        if (try_path(s, real, s->root, STR(INSIDE_FOLDER), arena, path)) return true;
    }
    diag_set(diag, E_BAD_PATH, NOWHERE, "the path %s leads outside the lake", diag_show(name).text);
    diag_hint(diag, "To reach another folder, use --mount PREFIX=DIR.");
    return false;
}
