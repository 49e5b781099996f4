// Loads the scripts that the command line names.
#pragma once

#include "cli/options.h"

typedef struct {
    Script script;
    Dialect dialect;
} LoadedScript;
typedef LIST(LoadedScript) LoadedScripts;

// False if the name's extension is no script's.
bool script_name_dialect(Str name, Dialect *out);
MUST_USE bool script_choose_dialect(const Options *options, Str name, Dialect *out, Diag *diag);
// A byte order mark decides a file's encoding; without one it is UTF-8.
MUST_USE bool script_load(Arena *arena, const Options *options, Str name, LoadedScript *out,
                          Diag *diag);
MUST_USE bool script_from_text(Arena *arena, Str name, Str text, Script *out, Diag *diag);
// Those that the arguments name.
MUST_USE bool scripts_load(Arena *arena, const Options *options, LoadedScripts *out, Diag *diag);
// Fails if `--set` names a variable that none of them uses.
MUST_USE bool scripts_use_settings(LoadedScripts scripts, Settings settings, Diag *diag);
// For `:r`. A relative name is looked for in the current folder, as sqlcmd does, and then beside
// the script that names it.
MUST_USE IncludeScript script_include;
