// Cuts a script into batches as sqlcmd does: GO, :setvar, :r and $(name).
#pragma once

#include "base/diag.h"

// A scripting variable, or `--set NAME=VALUE`.
typedef struct {
    Str name, value;
} Setting;
typedef LIST(Setting) Settings;

// Reads the script that `:r` names in `from`.
typedef bool IncludeScript(Arena *arena, const Script *from, Str name, Script *out, Diag *diag);

typedef struct Batches Batches;

// `settings` are shared by the scripts of one command, and :setvar adds to them in `arena`.
Batches *batches_open(Arena *arena, const Script *script, Settings *settings,
                      IncludeScript *include);
// Gives the next batch, which lives in the first `arena`, and how many times to run it. `*out` is
// null at the end.
MUST_USE bool batches_next(Batches *batches, const Script **out, int64_t *times, Diag *diag);

// For a check of syntax alone: from now on a $(name) with no value stays as it is, a `:r` of such
// a name is passed over, and so are the commands that tarn lacks.
void batches_tolerate(Batches *batches);

// The size of the $(name) that starts at `offset`, or 0 if there is none.
size_t scripting_variable_size(Str text, size_t offset);
// False only if the script surely has no use for the scripting variable.
bool batches_may_use(const Script *script, Str name);
