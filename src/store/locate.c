// From lake paths to names and addresses.
#include "store/internal.h"

#define FILE_URL "file://"

bool fail_outside(Str written, Diag *diag) {
    diag_set(diag, E_BAD_PATH, NOWHERE, "the path %s leads outside the lake",
             diag_show(written).text);
    diag_hint(diag, "To reach another folder, use --mount PREFIX=DIR.");
    return false;
}

const Mount *find_mount(const Store *s, Str path) {
    const Mount *longest = NULL;
    if (is_reserved(path)) return NULL;
    EACH (mount, s->mounts) {
        if (!path_within(path, mount->prefix)) continue;
        if (!longest || mount->prefix.len >= longest->prefix.len) longest = mount;
    }
    return longest;
}

bool store_is_remote(Store *s, Str path) {
    if (path_within(path, STR(OUTSIDE_FOLDER))) return false;
    const Mount *mount = find_mount(s, path);
    return is_url(mount ? mount->root : s->root) || path_within(path, STR(OBJECTS_FOLDER));
}

// `path` is within `folder`.
static Str path_below(Str path, Str folder) {
    return str_slice(path, MIN(path.len, folder.len + !str_is(folder, "/")), path.len);
}

static Str rebase(Arena *arena, Str path, Str from, Str to) {
    return path_join(arena, to, path_below(path, from));
}

static Str url_at(Arena *arena, Str path) {
    Str rest = path_below(path, STR(OBJECTS_FOLDER)), scheme = path_next_step(&rest);
    return str_format(arena, "%.*s://%.*s", STR_ARG(scheme), STR_ARG(rest));
}

// Before any link is followed.
static Str spelled_name(const Store *s, Str path, Arena *arena) {
    if (path_within(path, STR(OBJECTS_FOLDER))) return url_at(arena, path);
    if (path_within(path, STR(OUTSIDE_FOLDER)))
        return rebase(arena, path, STR(OUTSIDE_FOLDER), STR("/"));
    const Mount *mount = find_mount(s, path);
    Str top = path_within(path, STR(INSIDE_FOLDER)) ? STR(INSIDE_FOLDER) : STR("/");
    return rebase(arena, path, mount ? mount->prefix : top, mount ? mount->root : s->root);
}

static bool is_inside(const Store *s, Str name) {
    EACH (mount, s->mounts) {
        if (path_within(name, mount->root)) return true;
    }
    return path_within(name, s->root);
}

static bool follow_links(Store *s, Str path, Arena *arena, Str *name, Diag *diag) {
    int error = s->backend->real_name(s->backend, str_to_c(arena, *name), arena, name);
    TRY(succeeded(error, "reach", path, diag));
    if (is_inside(s, *name)) return true;
    diag_set(diag, E_BAD_PATH, NOWHERE, "a symbolic link on the path %s leads outside the lake",
             show_path(path).text);
    diag_hint(diag, "%s",
              is_reserved(path) ? "Tables stay in the lake's folder. Link or move the whole lake."
                                : "To reach another folder, use --mount PREFIX=DIR.");
    return false;
}

static bool is_in_azure(Str url) { return !str_starts_with(url, STR("s3:")); }

bool check_kept_name(Str url, Diag *diag) {
    bool has_end_dot = str_ends_with(url, STR(".")) || memmem(url.ptr, url.len, "./", 2);
    return !has_end_dot || !is_in_azure(url) ||
           FAIL(diag, E_BAD_PATH, NOWHERE, "a name in %s ends with a dot, which Azure would drop",
                diag_show(url).text);
}

static bool check_url(Str path, Str url, Diag *diag) {
    if (!is_object_url(url)) return fail_outside(url, diag);
    if (!is_in_azure(url) || !memchr(url.ptr, '\\', url.len)) return true;
    return FAIL(diag, E_BAD_PATH, NOWHERE,
                "the path %s holds a backslash, which Azure takes for a slash",
                show_path(path).text);
}

bool find_name(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    // Callers join names from files and logs, and a name that does not exist is not normalized.
    for (Str rest = path; rest.len;) {
        if (str_is(path_next_step(&rest), "..")) return fail_outside(path, diag);
    }
    *out = spelled_name(s, path, arena);
    if (is_url(*out)) return check_url(path, *out, diag);
    return path_within(path, STR(OUTSIDE_FOLDER)) || follow_links(s, path, arena, out, diag);
}

bool store_local_path(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    TRY(find_name(s, path, arena, out, diag));
    return !is_url(*out) ||
           FAIL(diag, E_INTERNAL, NOWHERE, "%s is not on this machine", diag_show(*out).text);
}

bool locate(Store *s, Str path, Arena *arena, const char **name, Diag *diag) {
    Str found;
    TRY(store_local_path(s, path, arena, &found, diag));
    *name = str_to_c(arena, found);
    return true;
}

bool locate_object(Store *s, Str path, Arena *arena, ObjectPlace *out, Diag *diag) {
    Str url;
    assert(store_is_remote(s, path));
    TRY(find_name(s, path, arena, &url, diag) &&
        reach_url(s, url, arena, &out->container, &url, diag));
    out->key = path_below(url, container_url(out->container));
    return true;
}

bool are_together(Store *s, Str a, Str b, Arena *arena) {
    if (!store_is_remote(s, a) || !store_is_remote(s, b))
        return store_is_remote(s, a) == store_is_remote(s, b);
    ObjectPlace places[2];
    Diag ignored;
    return locate_object(s, a, arena, &places[0], &ignored) &&
           locate_object(s, b, arena, &places[1], &ignored) &&
           places[0].container == places[1].container;
}

bool store_address(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    TRY(find_name(s, path, arena, out, diag));
    if (path_within(*out, s->root)) {
        *out = rebase(arena, *out, s->root, STR("/"));
    } else if (!is_url(*out)) {
        *out = str_format(arena, FILE_URL "%.*s", STR_ARG(*out));
    }
    return true;
}

Str store_path_at(Arena *arena, Str address) {
    Str scheme, rest;
    if (path_within(address, STR(SYSTEM_FOLDER))) return address;
    if (str_starts_with(address, STR(FILE_URL)))
        return rebase(arena, address, STR(FILE_URL), STR(OUTSIDE_FOLDER));
    if (is_object_url(address) && split_url(address, &scheme, &rest))
        return str_format(arena, OBJECTS_FOLDER "/%.*s/%.*s", STR_ARG(scheme), STR_ARG(rest));
    return rebase(arena, address, STR("/"), STR(INSIDE_FOLDER));
}

bool store_is_address(Str text) {
    Str scheme, rest, normal;
    if (str_starts_with(text, STR(FILE_URL))) {
        text = str_slice(text, STR(FILE_URL).len, text.len);
    } else if (is_object_url(text) && split_url(text, &scheme, &rest)) {
        text = str_slice(text, text.len - rest.len - 1, text.len);
    }
    Arena *arena = arena_open(NULL);
    bool ok = path_normalize(arena, text, &normal) && str_equal(normal, text) &&
              !memchr(text.ptr, 0, text.len) && !path_within(text, STR(DIRECT_FOLDER));
    arena_close(arena);
    return ok;
}

Shown show_path(Str path) {
    Str tops[] = {STR(INSIDE_FOLDER), STR(OUTSIDE_FOLDER)};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        if (path_within(path, tops[i])) return diag_show(str_slice(path, tops[i].len, path.len));
    }
    Arena *arena = arena_open(NULL);
    Shown shown = diag_show(path_within(path, STR(OBJECTS_FOLDER)) ? url_at(arena, path) : path);
    arena_close(arena);
    return shown;
}
