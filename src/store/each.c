// Independent requests, sent at once.
#include "store/internal.h"

bool store_each(Store *s, Str path, size_t count, Task *task, void *context, Diag *diag) {
    if (count > 1 && store_is_remote(s, path))
        return runtime_parallel(&(Runtime){.threads = STORE_WORKERS}, count, task, context, diag);
    for (size_t i = 0; i < count; i++) TRY(task(context, i, 0, diag));
    return true;
}

typedef struct {
    Errand *errand;
    void *context;
    Arena *arenas[STORE_WORKERS];
} Errands;

static bool run_errand(void *context, size_t index, int worker, Diag *diag) {
    const Errands *e = context;
    return e->errand(e->context, index, e->arenas[worker], diag);
}

bool store_run_errands(Store *s, Str path, size_t count, Errand *errand, void *context,
                       Arena *arena, Diag *diag) {
    Errands e = {errand, .context = context};
    bool at_once = count > 1 && store_is_remote(s, path);
    for (size_t i = 0; i < STORE_WORKERS; i++) e.arenas[i] = at_once ? arena_open(arena) : arena;
    return store_each(s, path, count, run_errand, &e, diag);
}
