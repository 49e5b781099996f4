// Runs an OUTPUT.
#pragma once

#include "plan/plan.h"

MUST_USE bool open_file_sink(Arena *arena, Runtime *runtime, const struct FileOutput *output,
                             Sink **out, Diag *diag);
