// Opens the source of a scan of files. Both leave `*out` null if DuckDB alone reads the files.
#pragma once

#include "base/stream.h"
#include "bind/rel.h"

// The source of a share does not fail, but ends early and has the failure among its `findings`.
// An earlier share may have an earlier bad row, or pass the limit on rejects.
MUST_USE bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out,
                               Diag *diag);
// One that takes the `findings` of shares, and fails where one reader of all files would have.
MUST_USE bool open_file_gatherer(Arena *arena, Runtime *runtime, const Rel *scan, Source **out,
                                 Diag *diag);
