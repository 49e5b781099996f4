#include "delta/paths.h"

#include "store/foreign_name.h"
#include "store/path.h"

// Hadoop writes file:/a, and others file:///a or file://localhost/a.
static Str without_file_scheme(Str uri) {
    static const char *const starts[] = {"file:///", "file://localhost/", "file:/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Str start = str_from(starts[i]);
        if (uri.len < start.len || !str_equal_fold(str_slice(uri, 0, start.len), start)) continue;
        Str rest = str_slice(uri, start.len - 1, uri.len);
        return str_starts_with(rest, STR("//")) ? uri : rest;  // That names another host.
    }
    return uri;
}

static bool has_scheme(Str uri) { return str_ends_with(path_next_step(&uri), STR(":")); }

Str delta_decode_uri(Arena *arena, Str uri) {
    return percent_decode(arena, without_file_scheme(uri));
}

static bool has_zero_byte(Str text) { return text.len && memchr(text.ptr, 0, text.len); }

bool delta_inner_path(Arena *arena, Str uri, Str *out) {
    Str decoded = percent_decode(arena, uri);
    TRY(!has_scheme(uri) && !str_starts_with(uri, STR("/")) && !has_zero_byte(decoded));
    TRY(path_normalize(arena, decoded, out));
    *out = str_slice(*out, 1, out->len);
    // In a table at the top of the lake, these would spell the store's own names for other places.
    return out->len && !str_starts_with(*out, STR("_tarn/")) &&
           !str_starts_with(*out, STR("direct/"));
}

static MUST_USE bool resolve_elsewhere(Store *store, Str folder, Str uri, Arena *arena, Str *out,
                                       Diag *diag) {
    Str name = delta_decode_uri(arena, uri);
    if (has_zero_byte(name)) return FAIL(diag, E_BAD_PATH, NOWHERE, "its path holds a zero byte");
    uri = without_file_scheme(uri);
    if (!has_scheme(uri)) return store_path_of_name(store, folder, name, arena, out, diag);
    // A URL that is not where the lake or a mount really lies means what it would in a script.
    return (memmem(uri.ptr, uri.len, "://", strlen("://")) &&
            store_path_of_name(store, folder, name, arena, out, &(Diag){0})) ||
           store_resolve(store, uri, PATH_INPUT, arena, out, diag);
}

bool delta_resolve_uri(Store *store, Str folder, Str uri, Arena *arena, Str *out, Diag *diag) {
    if (delta_inner_path(arena, uri, out)) {
        *out = path_join(arena, folder, *out);
        return true;
    }
    Diag cause = {0};
    if (resolve_elsewhere(store, folder, uri, arena, out, &cause)) return true;
    diag_set(diag, cause.code, NOWHERE, "cannot read a file that the log of %.*s names: %s",
             STR_ARG(folder), cause.message);
    if (*cause.hint) diag_hint(diag, "%s", cause.hint);
    return false;
}

bool delta_file_path(Store *store, Str table_folder, const json_t *action, Arena *arena, Str *out,
                     Diag *diag) {
    return delta_resolve_uri(store, table_folder, json_get_str(action, "path"), arena, out, diag);
}
