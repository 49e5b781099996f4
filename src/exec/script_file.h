// Scripts and settings as users give them. A byte order mark decides a script's encoding; without
// one it is UTF-8.
#pragma once

#include "tsql/parse/batches.h"

// Copies `text`.
MUST_USE bool script_from_text(Arena *arena, Str name, Str text, Script *out, Diag *diag);
// A file of this machine; "-" is standard input.
MUST_USE bool script_read(Arena *arena, Str name, Script *out, Diag *diag);
// For `:r`. A relative name is looked for in the current folder, as sqlcmd does, and then beside
// the script that names it.
MUST_USE IncludeScript script_include;

// NAME=VALUE, or @NAME=VALUE. It borrows from `text`.
MUST_USE bool setting_parse(Str text, Setting *out);
