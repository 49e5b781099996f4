// Checkpoints, which spare readers the commits before them.
#pragma once

#include "delta/log.h"

// Whether the commit that follows `snapshot` should get a checkpoint.
bool delta_checkpoint_due(const DeltaSnapshot *snapshot);
// Writes a classic checkpoint of the latest snapshot, and points _last_checkpoint at it.
MUST_USE bool delta_write_checkpoint(const DeltaLog *log, DeltaSnapshot *snapshot, Arena *arena,
                                     Diag *diag);
