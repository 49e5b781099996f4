// `tarn check [--syntax] PATH...`
#pragma once

#include "cli/options.h"

// Prints each script's errors as it finds them. If there are any, `diag` is the summary.
MUST_USE bool check_command(Arena *arena, Runtime *runtime, const Options *options, Diag *diag);
