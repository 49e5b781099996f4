// Writes batches to Parquet files as they arrive, in no order and in constant memory. Each worker
// gathers a row group, encodes it, and takes the next place in the current file for it.
#pragma once

#include "base/vector.h"
#include "parquet/footer.h"
#include "store/copy.h"

typedef struct {
    Str name;
    OutFile *out;
    RowGroups groups;
    uint64_t rows, size, footer_offset;
} StreamedFile;
typedef LIST(StreamedFile) StreamedFiles;

typedef struct {
    Runtime *runtime;
    Columns columns;
    const ParquetSchema *schema;  // A leaf for each column.
    bool one_file;
    // Fills in a new file's `name` and `out`. Calls don't overlap.
    bool (*begin_file)(void *context, Arena *arena, StreamedFile *file, Diag *diag);
    void *context;
    size_t group_rows, group_bytes;  // Lower limits for a row group than the usual, if not 0.
    bool for_show;                   // Offsets become the text that T-SQL shows.
    bool keeps_order;  // Workers share no file, so that each one's rows stay in order.
} Streaming;

typedef struct Streamer Streamer;

// `arena` is the streamer's alone until it has finished.
Streamer *streamer_open(Arena *arena, Streaming streaming);
// Under the rules of a sink's `write`.
MUST_USE bool streamer_write(Streamer *s, int worker, const Batch *batch, Diag *diag);
// In place of batches: copies row groups that lie one after another in a file of the same schema.
// Their summaries are borrowed.
MUST_USE bool streamer_add_groups(Streamer *s, Store *store, FileRange bytes, RowGroups groups,
                                  Diag *diag);
// Makes the files durable. Without rows, only an export has one.
MUST_USE bool streamer_finish(Streamer *s, StreamedFiles *files, Diag *diag);
