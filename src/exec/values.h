// Rows that are held as values: the source of a REL_VALUES, and a sink that keeps what it gets.
#pragma once

#include "base/stream.h"
#include "bind/rel.h"

// Every cell is computable.
Source *values_source_open(Arena *arena, const Rel *values);

// Adds each row to `out`, in `arena`, or with `only_last` keeps the last one alone.
Sink *values_sink_open(Arena *arena, bool only_last, Tuples *out);
