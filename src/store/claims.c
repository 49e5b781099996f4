// The folders that a living process holds.
#include <errno.h>

#include "store/internal.h"

enum { MOST_CLAIM_ATTEMPTS = 100 };

static MUST_USE bool try_claim(Store *s, Str folder, Arena *arena, LockResult *out, Diag *diag) {
    Str name;
    int made = 0;
    TRY(store_local_path(s, folder, arena, &name, diag));
    TRY(succeeded(make_folders(s, name, arena, &made), "make the folder", folder, diag));
    return store_lock(s, folder, LOCK_EXCLUSIVE, arena, out, diag);
}

bool store_claim_folder(Store *s, Str parent, Arena *arena, Str *out, Diag *diag) {
    // Until it is locked, a new folder looks abandoned, and another process may take it away.
    for (int attempt = 0; attempt < MOST_CLAIM_ATTEMPTS; attempt++) {
        LockResult result;
        *out = path_join(arena, parent, random_uuid(arena));
        TRY(try_claim(s, *out, arena, &result, diag));
        if (result == LOCK_TAKEN) return true;
    }
    return succeeded(EBUSY, "make a folder in", parent, diag);
}

bool store_abandoned_folders(Store *s, Str parent, Arena *arena, Strs *out, Diag *diag) {
    Strs names;
    *out = (Strs){0};
    TRY(store_list(s, parent, arena, &names, diag));
    EACH (name, names) {
        Str folder = path_join(arena, parent, *name);
        LockResult result;
        TRY(store_lock(s, folder, LOCK_EXCLUSIVE, arena, &result, diag));
        if (result == LOCK_TAKEN) APPEND(arena, out, folder);
    }
    return true;
}
