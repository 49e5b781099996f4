// Writes one text file from many threads.
#pragma once

#include "base/stream.h"
#include "store/store.h"
#include "text/dialect.h"
#include "text/write/deflate.h"

// Rows that are not delimited fields.
typedef struct Markup Markup;
struct Markup {
    bool (*add_row)(const Markup *markup, const Batch *batch, size_t row, Builder *out, Diag *diag);
    // Before, between and after the rows, if there are any rows; or all zero.
    char opener, separator, closer;
    Strs names;
};

// Rows as a file spells them, without what comes before and after them there.
typedef struct {
    Str path;
    uint64_t rows, size;
    Checksum checksum;
} TextPart;

typedef struct {
    Store *store;
    Str path;  // Where to write: a staged file, which the sink's `finish` makes durable.
    bool gzip;
    Columns columns;
    TextDialect dialect;
    const Markup *markup;  // Optional. The dialect is then plain UTF-8.
    TextPart *part;        // If not null, only a part is written, which `finish` describes here.
} TextTarget;

MUST_USE bool text_writer_open(Arena *arena, Runtime *runtime, const TextTarget *target, Sink **out,
                               Diag *diag);
// Takes the place of `write`. The part was written for the same columns and spelling.
MUST_USE bool text_writer_add_part(Sink *writer, const TextPart *part, Diag *diag);
