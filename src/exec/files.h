// Runs a scan of files, and an OUTPUT.
#pragma once

#include "exec/record.h"
#include "plan/plan.h"

// Leaves `*out` null if DuckDB reads the files.
MUST_USE bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out,
                               Diag *diag);
MUST_USE bool open_file_sink(Arena *arena, Runtime *runtime, const struct FileOutput *output,
                             Sink **out, Diag *diag);
// For the job's record.
Str file_scan_name(const Rel *scan);
void count_file_scan(const Rel *scan, const Source *source, uint64_t counts[COUNTERS]);
