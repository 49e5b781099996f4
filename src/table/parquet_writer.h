// Writes one Parquet file that belongs to no table.
#pragma once

#include "base/stream.h"
#include "parquet/codec.h"
#include "store/store.h"

typedef struct ParquetPart ParquetPart;

typedef struct {
    Store *store;
    Str path;  // A staged file, which the sink's `finish` makes durable.
    Columns columns;
    bool sorted;                     // The batches come one at a time, and keep their order.
    size_t group_rows, group_bytes;  // The most in a row group, if not 0.
    bool as_stored;                  // Values are spelled as in a table's own files.
    const Codec *codecs;             // One for each column; null for Snappy throughout.
    ParquetPart *part;  // If not null, `finish` fills it in, for as long as the arena is open.
} ParquetTarget;

MUST_USE bool parquet_writer_open(Arena *arena, Runtime *runtime, const ParquetTarget *target,
                                  Sink **out, Diag *diag);
// Takes the place of `write`. The part was written for the same columns and codecs.
MUST_USE bool parquet_writer_add_part(Sink *writer, const ParquetPart *part, Diag *diag);
