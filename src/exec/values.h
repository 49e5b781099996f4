// Rows that are held as values: to a sink, from a REL_VALUES, and from a sink that keeps them.
#pragma once

#include "base/stream.h"
#include "bind/rel.h"

// Gives the sink all the rows, whose cells lie one after another, and finishes it.
MUST_USE bool values_write(Arena *arena, Columns columns, Values cells, Sink *sink, Diag *diag);

// Every cell is computable.
Source *values_source_open(Arena *arena, const Rel *values);

// Adds each row to `out`, in `arena`, or with `only_last` keeps the last one alone.
Sink *values_sink_open(Arena *arena, bool only_last, Tuples *out);
