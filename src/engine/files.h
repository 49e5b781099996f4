// What `engine` does for scans of files.
#pragma once

#include "engine/internal.h"

MUST_USE bool describe_parquet(Request *r, Str local_path, Arena *arena, ParquetColumns *out,
                               Diag *diag);
// DuckDB does not say which file a bad value is in. This reads the scan's files one by one, and
// if one fails, puts that failure in `diag`.
bool find_bad_file(Engine *engine, const Rel *scan, Diag *diag);
