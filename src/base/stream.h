// How rows enter and leave the engine. A format embeds one of these as its first member.
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

struct Wire;

// A parallel producer. The input is cut into splits, numbered from 0 in input order and handed
// out in that order. A lane reads one split after another; it may move between threads, but is
// on one at a time. A lane may pause for long, so no lane may wait for another's *next* call.
typedef struct Source Source;
struct Source {
    Columns columns;
    uint64_t estimated_rows;
    size_t most_lanes;  // More would find nothing to do.
    // `wanted` are the indexes of the columns to fill, in the batch's order. Thread-safe.
    // A lane lives as long as its source.
    void *(*open_lane)(Source *source, Ints wanted);
    // Fills the caller's vectors with up to BATCH_ROWS rows of one split; no rows means the end.
    // A nullable column's `valid` arrives all set. Text stays good until the lane's next call.
    bool (*read)(Source *source, void *lane, Batch *batch, int64_t *split, Diag *diag);
    // Called once after the query, if it succeeded: gives warnings and makes the counts final.
    bool (*finish)(Source *source, Diag *diag);
    uint64_t rows_read, rows_rejected, files_read;
    // Of a source of files. One that has read a share of them writes all that `finish` would go by.
    // One that has them all reads that for each share in turn, in place of any rows, and is then
    // finished. `places` are those of the share's files among all.
    bool (*findings)(Source *source, struct Wire *w, Ints places, Diag *diag);
};

// Where a batch stands in the order that a sink should keep. Batches of one split arrive in
// order, one at a time.
typedef struct {
    int64_t split;    // NO_ORDER if any order will do.
    int64_t settled;  // No more rows will come from splits below this one.
} Order;
enum { NO_ORDER = -1 };

// A parallel consumer. Nothing that it writes is visible before the job commits.
typedef struct Sink Sink;
struct Sink {
    // `worker` is below the runtime's `threads`, and its calls never overlap. The batch is
    // borrowed for the call. It must not wait for another worker's next call.
    bool (*write)(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag);
    // Called once, after the last write; all threads are free for it. Releases the sink's memory.
    // Null if there is nothing to do.
    bool (*finish)(Sink *sink, Diag *diag);

    uint64_t rows_written, files_written, bytes_written;
    uint64_t rows_read, files_read;  // What it had to read in order to write.
    uint64_t rows_changed;           // The rows that a change to a table affects, each once.
};
