// Opens a pipeline's sources and sinks, counts the rows that pass them, and finishes them.
#pragma once

#include "exec/internal.h"
#include "join/join.h"

// One pipeline while it runs.
typedef struct {
    Work *work;
    Connection *connection;
    const Pipeline *pipeline;
    Measures *measures;
    bool is_recorded;  // Otherwise it is a fragment's, whose coordinator keeps the record.
    Arena *arena;      // For what the commit does not need.
    LIST(Source *) sources;
    LIST(Sink *) sinks;
    LIST(const Outlet *) outlets;
    Join **joins;  // By their nodes' numbers, from the first side's pipeline on.
} Run;

MUST_USE bool open_endpoints(Run *run, Diag *diag);
// The open sources and sinks, each behind its meter.
Endpoints metered_endpoints(const Run *run);
// Comes after the last row. The files that the sinks have written are then whole.
MUST_USE bool finish_endpoints(Run *run, Diag *diag);
