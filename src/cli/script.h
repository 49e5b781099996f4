// Loads the scripts that the command line names.
#pragma once

#include "cli/options.h"

typedef struct {
    Script script;
    Dialect dialect;
} LoadedScript;
typedef LIST(LoadedScript) LoadedScripts;

// A byte order mark decides a file's encoding; without one it is UTF-8.
MUST_USE bool scripts_load(Arena *arena, const Options *options, LoadedScripts *out, Diag *diag);
