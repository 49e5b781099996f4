// Loads the scripts that the command line names.
#pragma once

#include "cli/options.h"
#include "exec/script_file.h"

typedef struct {
    Script script;
    Dialect dialect;
} LoadedScript;
typedef LIST(LoadedScript) LoadedScripts;

// False if the name's extension is no script's.
bool script_name_dialect(Str name, Dialect *out);
MUST_USE bool script_choose_dialect(const Options *options, Str name, Dialect *out, Diag *diag);
MUST_USE bool script_load(Arena *arena, const Options *options, Str name, LoadedScript *out,
                          Diag *diag);

// Those that the arguments name.
MUST_USE bool scripts_load(Arena *arena, const Options *options, LoadedScripts *out, Diag *diag);
// Fails if `--set` names a variable that none of them uses.
MUST_USE bool scripts_use_settings(LoadedScripts scripts, Settings settings, Diag *diag);
