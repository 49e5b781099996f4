// Runs a scan of files, and an OUTPUT.
#pragma once

#include "plan/plan.h"

// Leaves `*out` null if DuckDB reads the files.
MUST_USE bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out,
                               Diag *diag);
MUST_USE bool open_file_sink(Arena *arena, Runtime *runtime, const struct FileOutput *output,
                             Sink **out, Diag *diag);
