// Opens the source of a scan of files.
#pragma once

#include "base/stream.h"
#include "bind/rel.h"

// Leaves `*out` null if DuckDB alone reads the files.
MUST_USE bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out,
                               Diag *diag);
