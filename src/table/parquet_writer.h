// Writes one Parquet file that belongs to no table. Rows keep no order.
#pragma once

#include "base/stream.h"
#include "store/store.h"

typedef struct {
    Store *store;
    Str path;  // A staged file, which the sink's `finish` makes durable.
    Columns columns;
} ParquetTarget;

MUST_USE bool parquet_writer_open(Arena *arena, Runtime *runtime, const ParquetTarget *target,
                                  Sink **out, Diag *diag);
