#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>

bool library_load(const char *file, const char *package, const Symbol *symbols, Diag *diag) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *library = dlopen(file, RTLD_NOW);
    bool ok = library;
    pthread_mutex_lock(&lock);
    for (const Symbol *symbol = symbols; ok && symbol->name; symbol++) {
        void *function = dlsym(library, symbol->name);
        ok = function;
        // Other threads may be calling through a place that is already filled.
        if (memcmp(symbol->place, &function, sizeof function) != 0)
            memcpy(symbol->place, &function, sizeof function);
    }
    pthread_mutex_unlock(&lock);
    if (ok) return true;
    diag_set(diag, E_UNSUPPORTED, NOWHERE, "cannot load a library: %s", dlerror());
    diag_hint(diag, "Install it; Debian's package is %s.", package);
    return false;
}
