// Reads a checkpoint of any kind: classic, in parts, or V2 with or without sidecars.
#pragma once

#include "delta/listing.h"

// Applies it to an empty snapshot. Its `remove` rows, often most of it, are read only if the
// snapshot `has_all_tombstones`.
MUST_USE bool delta_apply_checkpoint(const DeltaLog *log, const Checkpoint *checkpoint,
                                     DeltaSnapshot *snapshot, Diag *diag);
