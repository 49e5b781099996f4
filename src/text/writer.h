// Writes one delimited text file from many threads.
#pragma once

#include "base/stream.h"
#include "store/store.h"
#include "text/dialect.h"

typedef struct {
    Store *store;
    Str path;  // Where to write: a staged file, which the sink's `finish` makes durable.
    bool gzip;
    Columns columns;
    TextDialect dialect;
} TextTarget;

MUST_USE bool text_writer_open(Arena *arena, Runtime *runtime, const TextTarget *target, Sink **out,
                               Diag *diag);
