// Opens the lake and its mounts.
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "store/internal.h"

enum { MOST_TRANSFER_BYTES = 64 << 20, TRANSFER_SHARE = 16 };

static Container *find_container(const Store *s, Str url) {
    EACH (container, s->containers) {
        if (path_within(url, container_url(*container))) return *container;
    }
    return NULL;
}

static bool add_container(Store *s, Str url, Container **out, Diag *diag) {
    Arena *arena = arena_open(s->container_arena);
    Container *opened;
    bool ok = container_open(arena, url, &opened, &(Str){0}, diag);
    *out = ok ? find_container(s, container_url(opened)) : NULL;
    if (!ok || *out) {
        arena_close(arena);
        return ok;
    }
    if (s->runtime) container_watch(opened, s->runtime);
    APPEND(s->container_arena, &s->containers, *out = opened);
    return true;
}

bool reach_url(Store *s, Str url, Arena *arena, Container **container, Str *name, Diag *diag) {
    Str scheme, key;
    split_url(url, &scheme, &key);
    path_next_step(&key);
    pthread_mutex_lock(&s->transfer_mutex);
    bool ok = (*container = find_container(s, url)) ||
              add_container(s, str_slice(url, 0, url.len - key.len), container, diag);
    pthread_mutex_unlock(&s->transfer_mutex);
    if (ok) *name = path_join(arena, container_url(*container), key);
    return ok;
}

static MUST_USE bool find_remote_root(Store *s, Str url, const char *option, Str *out, Diag *diag) {
    Str scheme, rest, key;
    split_url(url, &scheme, &rest);
    if (!is_object_url(url)) {
        diag_set(diag, E_UNSUPPORTED, NOWHERE, "%s does not support %.*s:// URLs", option,
                 STR_ARG(scheme));
        diag_hint(diag, "Give a folder, or an abfss://, az:// or s3:// URL.");
        return false;
    }
    // Only that call knows what in a URL may be a secret, so it sees the whole before any message.
    Arena *trial = arena_open(NULL);
    Container *container;
    bool ok = container_open(trial, url, &container, &(Str){0}, diag);
    arena_close(trial);
    TRY(ok && reach_url(s, url, s->arena, &container, out, diag));
    path_next_step(&rest);
    if (!path_normalize(s->arena, rest, &key))
        return FAIL(diag, E_USAGE, NOWHERE, "%s %s leads out of its container", option,
                    diag_show(url).text);
    *out = path_join(s->arena, container_url(container), str_slice(key, 1, key.len));
    return check_kept_name(*out, diag);
}

static MUST_USE bool find_root(Store *s, Str place, const char *option, Str *out, Diag *diag) {
    Str scheme, rest, name = place;
    if (split_url(place, &scheme, &rest)) return find_remote_root(s, place, option, out, diag);
    if (!str_starts_with(place, STR("/"))) {
        char current[PATH_MAX];
        TRY(succeeded(getcwd(current, sizeof current) ? 0 : errno, "find", STR("."), diag));
        name = path_join(s->arena, str_copy(s->arena, str_from(current)), place);
    }
    int error = s->backend->real_name(s->backend, str_to_c(s->arena, name), s->arena, &name);
    TRY(succeeded(error, "reach", place, diag));
    Entry entry = {0};
    if (path_normalize(s->arena, name, out)) {
        s->backend->stat(s->backend, str_to_c(s->arena, *out), &entry);
        if (entry.kind == ENTRY_MISSING || entry.kind == ENTRY_FOLDER) return true;
    }
    return FAIL(diag, E_USAGE, NOWHERE, "%s %s is not a folder", option, diag_show(place).text);
}

static MUST_USE bool add_mount(Store *s, Str option, Diag *diag) {
    Str prefix, place, shown = option;
    if (!split_at(option, "=", &prefix, &place) || !prefix.len || !place.len ||
        without_query(prefix).len < prefix.len) {
        split_at(option, "?", &shown, &place);
        return FAIL(diag, E_USAGE, NOWHERE, "--mount takes PREFIX=DIR or PREFIX=URL, not %s",
                    diag_show(shown).text);
    }
    Mount *mount = PUSH(s->arena, &s->mounts);
    mount->written = str_copy(s->arena, prefix);
    TRY(parse_mount_prefix(s->arena, prefix, &mount->prefix, diag));
    if (is_reserved(mount->prefix)) {
        return FAIL(diag, E_USAGE, NOWHERE, "--mount cannot move %s out of the lake",
                    diag_show(prefix).text);
    }
    return find_root(s, place, "--mount", &mount->root, diag);
}

// Scripts may name a place in an object store by its own URL, unless a mount says otherwise.
static MUST_USE bool mount_at_url(Store *s, Str url, Str root, Diag *diag) {
    Mount own = {.written = percent_encode(s->arena, url, "-_./:@"), .root = root};
    TRY(parse_mount_prefix(s->arena, own.written, &own.prefix, diag));
    const Mount *other = find_mount(s, own.prefix);
    if (!other || str_is(other->prefix, "/")) APPEND(s->arena, &s->mounts, own);
    return true;
}

// `place` is as it was given, which for Azure may be with another scheme than `root` has.
static MUST_USE bool mount_at_urls(Store *s, Str place, Str root, Diag *diag) {
    return !is_url(root) ||
           (mount_at_url(s, root, root, diag) && mount_at_url(s, place, root, diag));
}

bool store_open(Arena *arena, Str lake, Strs mounts, Store **out, Diag *diag) {
    Store *s = *out = CLONE(arena, (Store){.backend = local_backend(),
                                           .transfer_mutex = PTHREAD_MUTEX_INITIALIZER,
                                           .uploaded = PTHREAD_COND_INITIALIZER,
                                           .mutex = PTHREAD_MUTEX_INITIALIZER});
    // A child of `arena` would close before the clean-ups that still need the store.
    s->container_arena = arena_open_deferred(arena);
    s->arena = arena_open_deferred(arena);
    Str temporary = temporary_folder();
    s->outside_scratch =
        str_format(s->arena, OUTSIDE_FOLDER "%.*s/tarn-scratch-%u", STR_ARG(temporary), getuid());
    s->cache_folder =
        str_format(s->arena, OUTSIDE_FOLDER "%.*s/tarn-cache-%u", STR_ARG(temporary), getuid());
    TRY(find_root(s, lake, "--lake", &s->root, diag));
    EACH (mount, mounts) TRY(add_mount(s, *mount, diag));
    TRY(mount_at_urls(s, lake, s->root, diag));
    for (size_t i = 0; i < mounts.count; i++) {
        Str prefix, place;
        split_at(mounts.items[i], "=", &prefix, &place);
        TRY(mount_at_urls(s, place, s->mounts.items[i].root, diag));
    }
    return true;
}

void store_serve(Store *s, Runtime *runtime) {
    s->runtime = runtime;
    EACH (container, s->containers) container_watch(*container, runtime);
}

size_t transfer_limit_bytes(const Store *s) {
    return s->runtime ? MIN(s->runtime->memory_bytes / TRANSFER_SHARE, MOST_TRANSFER_BYTES)
                      : MOST_TRANSFER_BYTES;
}

void store_places(Store *s, Arena *arena, Str *lake, Strs *mounts) {
    *lake = s->root;
    *mounts = (Strs){0};
    EACH (mount, s->mounts)
        APPEND(arena, mounts,
               str_format(arena, "%.*s=%.*s", STR_ARG(mount->written), STR_ARG(mount->root)));
}

Strs store_roots(Store *s, Arena *arena) {
    Strs roots = {0};
    if (!is_url(s->root)) APPEND(arena, &roots, s->root);
    EACH (mount, s->mounts) {
        if (!is_url(mount->root)) APPEND(arena, &roots, mount->root);
    }
    return roots;
}

void store_set_backend(Store *s, Backend *backend) { s->backend = backend; }
