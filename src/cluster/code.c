#include "cluster/code.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/embed.h"

#define MODULES(X) X(main) X(session) X(bundle) X(graph) X(engine) X(executor) X(vertex) X(spool)
#define EMBED_MODULE(name) EMBED(driver_##name, "src/cluster/driver/" #name ".py");
#define MODULE_ROW(name) {#name, driver_##name},

MODULES(EMBED_MODULE)
static const struct { const char *name, *text; } modules[] = {MODULES(MODULE_ROW)};

Str code_release(Arena *arena) {
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        hash = XXH3_64bits_withSeed(modules[i].text, strlen(modules[i].text), hash);
    return str_format(arena, "%016" PRIx64, hash);
}

bool code_write(Arena *arena, const char *folder, Diag *diag) {
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        const char *path = str_to_c(arena, str_format(arena, "%s/%s.py", folder, modules[i].name));
        FILE *file = fopen(path, "we");
        bool ok = file && fputs(modules[i].text, file) >= 0;
        if ((file && fclose(file)) || !ok)
            return FAIL(diag, E_STORAGE, NOWHERE, "cannot write %s: %s", path, strerror(errno));
    }
    return true;
}
