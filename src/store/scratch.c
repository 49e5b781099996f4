// This process's scratch folder, which is always on this machine.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/internal.h"

// /tmp is often memory, which a spill is meant to relieve.
Str temporary_folder(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && chosen[0] == '/') return str_from(chosen);
    return access("/var/tmp", W_OK) ? STR("/tmp") : STR("/var/tmp");
}

bool is_lasting(const Store *s, Str path) {
    return !path_within(path, STR(SCRATCH_FOLDER)) && !path_within(path, s->outside_scratch) &&
           !path_within(path, s->cache_folder) && !path_within(path, STR(COUNTERS_FOLDER)) &&
           !path_within(path, STR(JOBS_FOLDER));
}

static void remove_scratch(void *argument) {
    Store *s = argument;
    Diag ignored;
    Str parent = path_parent(s->scratch);
    Str kept = path_within(parent, STR(OUTSIDE_FOLDER)) ? path_parent(parent) : STR("/");
    if (store_remove(s, s->scratch, &ignored)) store_prune(s, parent, kept);
}

static MUST_USE bool make_scratch(Store *s, Diag *diag) {
    Entry system = {0};
    TRY(is_url(s->root) || store_stat(s, STR(SYSTEM_FOLDER), &system, diag));
    Str parent = STR(SCRATCH_FOLDER), claimed;
    if (!system.writable) {
        parent = s->outside_scratch;
        TRY(store_stat(s, parent, &system, diag));
        if (system.kind == ENTRY_OTHER) return succeeded(ENOTDIR, "use", parent, diag);
    }
    Strs abandoned;
    TRY(store_abandoned_folders(s, parent, s->arena, &abandoned, diag));
    EACH (folder, abandoned) {
        if (!store_remove(s, *folder, diag)) break;  // Another user's, perhaps.
    }
    TRY(store_claim_folder(s, parent, s->arena, &claimed, diag));
    s->scratch = claimed;
    arena_defer(s->arena, remove_scratch, s);
    return true;
}

bool store_scratch_folder(Store *s, Str *path, Diag *diag) {
    pthread_mutex_lock(&s->mutex);
    bool ok = s->scratch.len || make_scratch(s, diag);
    *path = s->scratch;
    pthread_mutex_unlock(&s->mutex);
    return ok;
}

bool store_is_private(Store *s, Str path) {
    (void)s;
    return path_within(path, STR(OUTSIDE_FOLDER));
}
