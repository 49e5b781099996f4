// From the paths that users write to lake paths, and from those to the back end's names.
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "store/internal.h"

#define FILE_URL "file://"

// A path as written, taken apart. `account` is empty for a plain path.
typedef struct {
    Str account, path;
} Spelling;

typedef enum { CONTAINER_NONE, CONTAINER_BEFORE_HOST, CONTAINER_IN_PATH } ContainerPlace;

static const struct {
    const char *name, *service;
    ContainerPlace container;
} schemes[] = {
    {"adl", "adl", CONTAINER_NONE},           {"webhdfs", "adl", CONTAINER_NONE},
    {"swebhdfs", "adl", CONTAINER_NONE},      {"wasb", "blob", CONTAINER_BEFORE_HOST},
    {"wasbs", "blob", CONTAINER_BEFORE_HOST}, {"abfs", "blob", CONTAINER_BEFORE_HOST},
    {"abfss", "blob", CONTAINER_BEFORE_HOST}, {"https", "blob", CONTAINER_IN_PATH},
    {"abs", "blob", CONTAINER_BEFORE_HOST},   {"adls", "blob", CONTAINER_BEFORE_HOST},
    {"http", "blob", CONTAINER_IN_PATH},
};

static bool split_at(Str text, const char *separator, Str *before, Str *after) {
    const char *at = text.len ? memmem(text.ptr, text.len, separator, strlen(separator)) : NULL;
    if (!at) return false;
    *before = str_slice(text, 0, at - text.ptr);
    *after = str_slice(text, before->len + strlen(separator), text.len);
    return true;
}

static bool split_url(Str text, Str *scheme, Str *rest) {
    return split_at(text, "://", scheme, rest) && scheme->len > 1 &&
           !memchr(scheme->ptr, '/', scheme->len);
}

static Str account_name(Arena *arena, const char *service, Str host) {
    Str domain;
    split_at(host, ".", &host, &domain);
    Builder account = {.arena = arena};
    builder_format(&account, "%s:", service);
    for (size_t i = 0; i < host.len; i++) {
        builder_char(&account, (char)tolower((unsigned char)host.ptr[i]));
    }
    return builder_str(&account);
}

static bool is_storage_host(Str host) {
    Str account, domain;
    return split_at(host, ".", &account, &domain) &&
           (str_starts_with(domain, STR("blob.")) || str_starts_with(domain, STR("dfs.")));
}

static bool parse_url(Arena *arena, Str scheme, Str rest, Spelling *out) {
    Str host = path_next_step(&rest), container = {0};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (!str_equal_fold(scheme, str_from(schemes[i].name))) continue;
        if (schemes[i].container == CONTAINER_IN_PATH) TRY(is_storage_host(host));
        if (schemes[i].container == CONTAINER_BEFORE_HOST) split_at(host, "@", &container, &host);
        out->account = account_name(arena, schemes[i].service, host);
        out->path = path_join(arena, container, rest);
        return true;
    }
    return false;
}

static Str with_forward_slashes(Arena *arena, Str text) {
    char *copy = arena_copy(arena, text.ptr, text.len);
    for (size_t i = 0; i < text.len; i++) copy[i] = copy[i] == '\\' ? '/' : copy[i];
    return (Str){copy, text.len};
}

static bool starts_with_drive(Str text) {
    return text.len >= 2 && isalpha((unsigned char)text.ptr[0]) && text.ptr[1] == ':' &&
           (text.len == 2 || text.ptr[2] == '/');
}

static MUST_USE bool fail_outside(Str written, Diag *diag) {
    diag_set(diag, E_BAD_PATH, NOWHERE, "the path %s leads outside the lake",
             diag_show(written).text);
    diag_hint(diag, "To reach another folder, use --mount PREFIX=DIR.");
    return false;
}

static MUST_USE bool parse_spelling(Arena *arena, Str written, Spelling *out, Diag *diag) {
    Str text = with_forward_slashes(arena, written), scheme, rest;
    *out = (Spelling){.path = text};
    if (starts_with_drive(text)) {
        out->account = str_format(arena, "%c:", toupper((unsigned char)text.ptr[0]));
        out->path = str_slice(text, 2, text.len);
    } else if (split_url(text, &scheme, &rest) && !parse_url(arena, scheme, rest, out)) {
        diag_set(diag, E_UNSUPPORTED, NOWHERE, "the URL %s is of a kind that is not supported",
                 diag_show(written).text);
        diag_hint(diag, "Use a lake path, or the URL of an Azure storage account.");
        return false;
    }
    Str decoded = percent_decode(arena, out->path);
    if (memchr(decoded.ptr, 0, decoded.len)) {
        return FAIL(diag, E_BAD_PATH, NOWHERE, "the path %s holds a zero byte",
                    diag_show(written).text);
    }
    return path_normalize(arena, decoded, &out->path) || fail_outside(written, diag);
}

static Str path_with_account(Arena *arena, Spelling spelling) {
    if (!spelling.account.len) return spelling.path;
    Str path = str_is(spelling.path, "/") ? STR("") : spelling.path;
    return str_format(arena, "/%.*s%.*s", STR_ARG(spelling.account), STR_ARG(path));
}

static const Mount *find_mount(const Store *s, Str path) {
    const Mount *longest = NULL;
    if (is_reserved(path)) return NULL;
    EACH (mount, s->mounts) {
        if (!path_within(path, mount->prefix)) continue;
        if (!longest || mount->prefix.len >= longest->prefix.len) longest = mount;
    }
    return longest;
}

// `path` is within `from`.
static Str rebase(Arena *arena, Str path, Str from, Str to) {
    size_t skipped = MIN(path.len, from.len + !str_is(from, "/"));
    return path_join(arena, to, str_slice(path, skipped, path.len));
}

static bool is_inside(const Store *s, Str name) {
    EACH (mount, s->mounts) {
        if (path_within(name, mount->root)) return true;
    }
    return path_within(name, s->root);
}

bool locate(Store *s, Str path, Arena *arena, const char **name, Diag *diag) {
    // Callers join names from files and logs, and a name that does not exist is not normalized.
    for (Str rest = path; rest.len;) {
        if (str_is(path_next_step(&rest), "..")) return fail_outside(path, diag);
    }
    if (path_within(path, STR(OUTSIDE_FOLDER))) {
        *name = str_to_c(arena, rebase(arena, path, STR(OUTSIDE_FOLDER), STR("/")));
        return true;
    }
    const Mount *mount = find_mount(s, path);
    Str top = path_within(path, STR(INSIDE_FOLDER)) ? STR(INSIDE_FOLDER) : STR("/");
    Str real = rebase(arena, path, mount ? mount->prefix : top, mount ? mount->root : s->root);
    int error = s->backend->real_name(s->backend, str_to_c(arena, real), arena, &real);
    TRY(succeeded(error, "reach", path, diag));
    *name = str_to_c(arena, real);
    if (is_inside(s, real)) return true;
    diag_set(diag, E_BAD_PATH, NOWHERE, "a symbolic link on the path %s leads outside the lake",
             show_path(path).text);
    diag_hint(diag, "%s",
              is_reserved(path) ? "Tables stay in the lake's folder. Link or move the whole lake."
                                : "To reach another folder, use --mount PREFIX=DIR.");
    return false;
}

bool store_local_path(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    const char *name;
    TRY(locate(s, path, arena, &name, diag));
    *out = str_from(name);
    return true;
}

bool store_address(Store *s, Str path, Arena *arena, Str *out, Diag *diag) {
    Str name;
    TRY(store_local_path(s, path, arena, &name, diag));
    *out = path_within(name, s->root) ? rebase(arena, name, s->root, STR("/"))
                                      : str_format(arena, FILE_URL "%.*s", STR_ARG(name));
    return true;
}

Str store_path_at(Arena *arena, Str address) {
    if (path_within(address, STR(SYSTEM_FOLDER))) return address;
    if (!str_starts_with(address, STR(FILE_URL))) {
        return rebase(arena, address, STR("/"), STR(INSIDE_FOLDER));
    }
    return rebase(arena, address, STR(FILE_URL), STR(OUTSIDE_FOLDER));
}

bool store_is_address(Str text) {
    if (str_starts_with(text, STR(FILE_URL))) text = str_slice(text, STR(FILE_URL).len, text.len);
    Arena *arena = arena_open(NULL);
    Str normal;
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
    return diag_show(path);
}

static const Alias *find_clash(Aliases aliases, Spelling spelling) {
    EACH (alias, aliases) {
        if (str_equal(alias->path, spelling.path) && !str_equal(alias->account, spelling.account)) {
            return alias;
        }
    }
    return NULL;
}

// Two accounts may share an input. An output to one would silently change the other's file.
static MUST_USE bool note_alias(Store *s, Spelling spelling, Str written, PathUse use, Diag *diag) {
    pthread_mutex_lock(&s->mutex);
    const Alias *clash = find_clash(s->aliases[PATH_OUTPUT], spelling);
    if (!clash && use == PATH_OUTPUT) clash = find_clash(s->aliases[PATH_INPUT], spelling);
    if (clash) {
        diag_set(diag, E_BAD_PATH, NOWHERE, "%s and %s are both %s in the lake",
                 diag_show(clash->written).text, diag_show(written).text,
                 diag_show(spelling.path).text);
        diag_hint(diag, "Give each account or drive its own folder with --mount PREFIX=DIR.");
    } else {
        APPEND(s->arena, &s->aliases[use],
               (Alias){str_copy(s->arena, spelling.path), str_copy(s->arena, spelling.account),
                       str_copy(s->arena, written)});
    }
    pthread_mutex_unlock(&s->mutex);
    return !clash;
}

Strs store_roots(Store *s, Arena *arena) {
    Strs roots = {0};
    APPEND(arena, &roots, s->root);
    EACH (mount, s->mounts) APPEND(arena, &roots, mount->root);
    return roots;
}

// A URL's query may hold a signature, which no message may show.
static Str without_query(Str written) {
    Str scheme, rest;
    if (split_url(written, &scheme, &rest)) split_at(written, "?", &written, &rest);
    return written;
}

bool store_resolve(Store *s, Str written, PathUse use, Arena *arena, Str *path, Diag *diag) {
    if (!written.len) return FAIL(diag, E_BAD_PATH, NOWHERE, "the path is empty");
    Spelling spelling;
    written = without_query(written);
    TRY(parse_spelling(arena, written, &spelling, diag));
    *path = path_with_account(arena, spelling);
    const Mount *mount = find_mount(s, *path);
    if (spelling.account.len && (!mount || str_is(mount->prefix, "/"))) {
        *path = spelling.path;
        TRY(note_alias(s, spelling, written, use, diag));
    }
    if (path_within(*path, STR(DIRECT_FOLDER))) {
        return FAIL(diag, E_BAD_PATH, NOWHERE, "the path %s is reserved", diag_show(written).text);
    }
    return use == PATH_INPUT || store_check_output(s, *path, written, diag);
}

static MUST_USE bool find_root(Store *s, Str place, const char *option, Str *out, Diag *diag) {
    Str scheme, rest, name = place;
    if (split_url(place, &scheme, &rest)) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "%s %s: object storage is not supported", option,
                    diag_show(place).text);
    }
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
    Str prefix, place;
    if (!split_at(option, "=", &prefix, &place) || !prefix.len || !place.len) {
        return FAIL(diag, E_USAGE, NOWHERE, "--mount takes PREFIX=DIR, not %s",
                    diag_show(option).text);
    }
    Spelling spelling;
    TRY(parse_spelling(s->arena, prefix, &spelling, diag));
    Mount *mount = PUSH(s->arena, &s->mounts);
    mount->prefix = path_with_account(s->arena, spelling);
    if (is_reserved(mount->prefix)) {
        return FAIL(diag, E_USAGE, NOWHERE, "--mount cannot move %s out of the lake",
                    diag_show(prefix).text);
    }
    return find_root(s, place, "--mount", &mount->root, diag);
}

bool store_open(Arena *arena, Str lake, Strs mounts, Store **out, Diag *diag) {
    Store *s = *out = NEW(arena, Store);
    s->backend = local_backend();
    // A child of `arena` would close before the clean-ups that still need the store.
    s->arena = arena_open_deferred(arena);
    pthread_mutex_init(&s->mutex, NULL);
    Str temporary = temporary_folder();
    s->outside_scratch =
        str_format(s->arena, OUTSIDE_FOLDER "%.*s/tarn-scratch-%u", STR_ARG(temporary), getuid());
    TRY(find_root(s, lake, "--lake", &s->root, diag));
    EACH (mount, mounts) TRY(add_mount(s, *mount, diag));
    return true;
}

void store_set_backend(Store *s, Backend *backend) { s->backend = backend; }
