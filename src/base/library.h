// Shared libraries that few jobs need are loaded on first use: linked, each would add
// milliseconds to every command.
#pragma once

#include "base/diag.h"

typedef struct {
    const char *name;
    void *place;
} Symbol;
#define FUNCTION_POINTER(name) __typeof__(name) *(name);

// Puts the library's functions in their places. `symbols` ends with a zero. Any thread may call
// it, any number of times. `package` is Debian's, for the hint.
MUST_USE bool library_load(const char *file, const char *package, const Symbol *symbols,
                           Diag *diag);
