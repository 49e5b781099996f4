// streams: opens the Source or Sink of a bound scan or write of files, or of another database.
// `bind` says what is read and written; rows pass only here.
#pragma once

#include "base/stream.h"
#include "bind/bind.h"

// Leaves `*out` null if DuckDB alone reads the files.
MUST_USE bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out,
                               Diag *diag);
// For a WRITE_TEXT or WRITE_PARQUET.
MUST_USE bool open_file_sink(Arena *arena, Runtime *runtime, const Write *write, Sink **out,
                             Diag *diag);
// Only the `live` fields are read, and at least the rows for which `demand` is true.
MUST_USE bool open_remote_source(Arena *arena, Runtime *runtime, const Rel *scan, const bool *live,
                                 const Expr *demand, Source **out, Diag *diag);
