// Prints one result set, as `--format` asks.
#pragma once

#include <stdio.h>

#include "base/stream.h"

typedef enum { RESULTS_TABLE, RESULTS_CSV, RESULTS_JSON } ResultFormat;

// False if no format has that name.
bool result_format_named(Str name, ResultFormat *out);
// Rows print in the order that they arrive, from any worker. A failed write to `out` is an error.
Sink *results_open(Arena *arena, ResultFormat format, Columns columns, FILE *out);
