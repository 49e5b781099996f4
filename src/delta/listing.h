// The files in a log's folder, by what they are for.
#pragma once

#include "delta/log.h"

typedef struct {
    int64_t version, expected_parts;
    Strs parts;  // Names.
} Checkpoint;

// A log compaction file, which stands for some commits.
typedef struct {
    int64_t first, last;
    Str name;
} LogCompaction;

// Each list is oldest first.
typedef struct {
    int64_t latest;  // NO_VERSION if all are empty.
    LIST(int64_t) commits;
    LIST(Checkpoint) checkpoints;  // Only those that have all their parts.
    LIST(LogCompaction) compactions;
} LogListing;

// The folder is listed, and _last_checkpoint is never read: it may be stale, and a gap could hide
// the commits behind it.
MUST_USE bool delta_list_log(const DeltaLog *log, Arena *arena, LogListing *out, Diag *diag);
