// `tarn infer PATH`
#pragma once

#include "cli/options.h"

// Prints the statements that read the files at the lake path that is the one argument.
MUST_USE bool infer_command(Arena *arena, Runtime *runtime, const Options *options, Diag *diag);
