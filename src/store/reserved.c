// Keeps scripts out of catalog/ and _tarn/.
#include <errno.h>

#include "store/internal.h"

bool is_reserved(Str path) {
    return path_within(path, STR(CATALOG_FOLDER)) || path_within(path, STR(SYSTEM_FOLDER));
}

bool store_is_reserved(Store *s, Str path) {
    Arena *arena = arena_open(NULL);
    Diag ignored;
    Str address;
    bool reserved = is_reserved(path) ||
                    (store_address(s, path, arena, &address, &ignored) && is_reserved(address));
    arena_close(arena);
    return reserved;
}

// Sets `*out` if the lake's `folder` is `name` or above it, whatever each is called. The folder may
// itself be a link, or be mounted a second time, or lie on a file system that ignores case.
static MUST_USE bool find_above(Store *s, Str folder, Str name, Arena *arena, bool *out,
                                Diag *diag) {
    Entry wanted, entry;
    if (!store_stat(s, folder, &wanted, diag)) return diag->code == E_BAD_PATH;
    for (; wanted.kind && !*out && name.len > 1; name = path_parent(name)) {
        int error = s->backend->stat(s->backend, str_to_c(arena, name), &entry);
        if (is_missing(error) || error == ENAMETOOLONG) continue;
        TRY(succeeded(error, "look at", name, diag));
        *out = entry.identity == wanted.identity;
    }
    return true;
}

static MUST_USE bool leads_to_reserved(Store *s, Str path, Arena *arena, bool *out, Diag *diag) {
    Str address, name;
    TRY(store_address(s, path, arena, &address, diag));
    *out = is_reserved(address) || (is_reserved(path) && !path_within(path, STR(DIRECT_FOLDER)));
    if (store_is_remote(s, path))
        return find_name(s, path, arena, &name, diag) && check_kept_name(name, diag);
    if (is_url(s->root)) return true;
    return store_local_path(s, path, arena, &name, diag) &&
           find_above(s, STR(CATALOG_FOLDER), name, arena, out, diag) &&
           find_above(s, STR(SYSTEM_FOLDER), name, arena, out, diag);
}

bool store_check_output(Store *s, Str path, Str written, Diag *diag) {
    if (str_ends_with(written, STR("/")) || str_ends_with(written, STR("\\"))) {
        return FAIL(diag, E_BAD_PATH, NOWHERE, "the output %s names a folder, not a file",
                    diag_show(written).text);
    }
    Arena *arena = arena_open(NULL);
    bool reserved, ok = leads_to_reserved(s, path, arena, &reserved, diag);
    arena_close(arena);
    if (!ok || !reserved) return ok;
    diag_set(diag, E_BAD_PATH, NOWHERE, "the output %s would be in catalog/ or _tarn/",
             diag_show(written).text);
    diag_hint(diag, "Those folders hold the lake's tables and its log. Choose another.");
    return false;
}
