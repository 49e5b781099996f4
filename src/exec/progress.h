// How far a connection's work has come.
#pragma once

#include "exec/connection.h"

typedef struct {
    // Since the command began, the running job included. Bytes are as stored.
    uint64_t rows_read, bytes_read;
    // Goes up with each plan that starts: `fraction` then starts again, and never falls until the
    // next. Most jobs have one plan.
    uint64_t plan_number;
    double fraction;  // From 0 to 1, or negative if it is not known or nothing is running.
    bool is_writing;  // The rows are in, and the writers are making their files.

    // Of the jobs that have ended.
    uint64_t jobs;
    uint64_t totals[COUNTERS];
} Progress;

// For work that runs no plan: `rows` more are read, and that ends `done` of its `parts`.
void progress_advance(Connection *c, uint64_t rows, size_t done, size_t parts);

// Makes `fraction` follow the engine's own scans too, at some cost.
void connection_watch(Connection *c);
// Any thread may call it, for as long as the connection is open.
Progress connection_progress(const Connection *c);
