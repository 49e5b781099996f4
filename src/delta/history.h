// A table's commits, and their times.
#pragma once

#include "delta/log.h"

typedef struct {
    int64_t version;
    // Its in-commit timestamp, or the time that tarn noted in it, or else its file's. Each is after
    // the one before.
    int64_t time_us;
    json_t *actions;
    json_t *info;  // The body of its `commitInfo`, or null.
} DeltaCommit;
typedef LIST(DeltaCommit) DeltaCommits;

// Every commit whose file is still there, oldest first.
MUST_USE bool delta_read_history(const DeltaLog *log, Arena *arena, DeltaCommits *out, Diag *diag);
// The lowest version that `delta_load` can give; NO_VERSION if there is none.
MUST_USE bool delta_earliest_version(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag);

// Gives a commit its in-commit timestamp, if the table has those. `actions` start with the
// `commitInfo`, and follow `latest`, which is null for a new table.
void delta_time_commit(const DeltaSnapshot *latest, json_t *actions);
