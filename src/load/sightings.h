// The keys that a run has met, by their hashes. A key is never taken for new twice. A new one is
// taken for met if another has its hash, or once the set has used its share of memory.
#pragma once

#include "base/runtime.h"
#include "expr/function.h"

// A function of a key's columns, which notes the key and says whether it was new. Its memory goes
// when `arena` closes.
const Function *sightings_open(Arena *arena, Runtime *runtime);
