// From the paths that users write to lake paths.
#include <ctype.h>

#include "store/internal.h"

// A path as written, taken apart. `account` is empty for a plain path.
typedef struct {
    Str account, path;
    bool needs_mount;  // It stands for no place in the lake.
} Spelling;

typedef enum {
    CONTAINER_NONE,
    CONTAINER_BEFORE_HOST,
    CONTAINER_IN_PATH,
    CONTAINER_AS_HOST
} ContainerPlace;

static const struct {
    const char *name, *service;
    ContainerPlace container;
} schemes[] = {
    {"adl", "adl", CONTAINER_NONE},           {"webhdfs", "adl", CONTAINER_NONE},
    {"swebhdfs", "adl", CONTAINER_NONE},      {"wasb", "blob", CONTAINER_BEFORE_HOST},
    {"wasbs", "blob", CONTAINER_BEFORE_HOST}, {"abfs", "blob", CONTAINER_BEFORE_HOST},
    {"abfss", "blob", CONTAINER_BEFORE_HOST}, {"https", "blob", CONTAINER_IN_PATH},
    {"abs", "blob", CONTAINER_BEFORE_HOST},   {"adls", "blob", CONTAINER_BEFORE_HOST},
    {"http", "blob", CONTAINER_IN_PATH},      {"az", "az", CONTAINER_AS_HOST},
    {"s3", "s3", CONTAINER_AS_HOST},          {"s3a", "s3", CONTAINER_AS_HOST},
};

bool split_at(Str text, const char *separator, Str *before, Str *after) {
    const char *at = text.len ? memmem(text.ptr, text.len, separator, strlen(separator)) : NULL;
    if (!at) return false;
    *before = str_slice(text, 0, at - text.ptr);
    *after = str_slice(text, before->len + strlen(separator), text.len);
    return true;
}

bool split_url(Str text, Str *scheme, Str *rest) {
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
        out->needs_mount = schemes[i].container == CONTAINER_AS_HOST;
        if (out->needs_mount) container = host, host = STR("");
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

static MUST_USE bool fail_kind(Str written, Diag *diag) {
    diag_set(diag, E_UNSUPPORTED, NOWHERE, "the URL %s is of a kind that is not supported",
             diag_show(written).text);
    diag_hint(diag,
              "Use a lake path, or the URL of an Azure storage account. An s3:// or az:// "
              "URL outside the lake needs --mount URL=PLACE.");
    return false;
}

static MUST_USE bool parse_spelling(Arena *arena, Str written, Spelling *out, Diag *diag) {
    Str text = with_forward_slashes(arena, written), scheme, rest;
    *out = (Spelling){.path = text};
    if (starts_with_drive(text)) {
        out->account = str_format(arena, "%c:", toupper((unsigned char)text.ptr[0]));
        out->path = str_slice(text, 2, text.len);
    } else if (split_url(text, &scheme, &rest) && !parse_url(arena, scheme, rest, out)) {
        return fail_kind(written, diag);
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

Str without_query(Str written) {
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
        if (spelling.needs_mount) return fail_kind(written, diag);
        *path = spelling.path;
        TRY(note_alias(s, spelling, written, use, diag));
    }
    if (path_within(*path, STR(DIRECT_FOLDER))) {
        return FAIL(diag, E_BAD_PATH, NOWHERE, "the path %s is reserved", diag_show(written).text);
    }
    return use == PATH_INPUT || store_check_output(s, *path, written, diag);
}

bool parse_mount_prefix(Arena *arena, Str written, Str *path, Diag *diag) {
    Spelling spelling;
    TRY(parse_spelling(arena, without_query(written), &spelling, diag));
    *path = path_with_account(arena, spelling);
    return true;
}
