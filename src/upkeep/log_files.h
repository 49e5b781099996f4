// The files in a Delta log's folder, also those that no reader looks at.
#pragma once

#include "delta/log.h"

// The paths of the commits, checkpoints and checksums below a version, with the commits in order.
MUST_USE bool log_files_below(const DeltaLog *log, int64_t version, Arena *arena, Strs *out,
                              Diag *diag);
// The version that _last_checkpoint names, or NO_VERSION if there is no such file.
MUST_USE bool log_last_checkpoint(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag);
// Whether it is the first commit, or a part of a checkpoint.
bool log_file_starts_replay(Str path);
