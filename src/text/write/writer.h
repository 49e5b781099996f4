// Writes one text file from many threads.
#pragma once

#include "base/stream.h"
#include "store/store.h"
#include "text/dialect.h"

// Rows that are not delimited fields. A format embeds this as its first member.
typedef struct Markup Markup;
struct Markup {
    bool (*add_row)(const Markup *markup, const Batch *batch, size_t row, Builder *out, Diag *diag);
    // Before, between and after the rows, if there are any rows; or all zero.
    char opener, separator, closer;
};

typedef struct {
    Store *store;
    Str path;  // Where to write: a staged file, which the sink's `finish` makes durable.
    bool gzip;
    Columns columns;
    TextDialect dialect;
    const Markup *markup;  // Optional. The dialect is then plain UTF-8.
} TextTarget;

MUST_USE bool text_writer_open(Arena *arena, Runtime *runtime, const TextTarget *target, Sink **out,
                               Diag *diag);
