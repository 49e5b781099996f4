// Reads the rows that have one key: the key's column in the row groups that may hold it, and of the
// other columns only the pages where it was found.
#pragma once

#include "base/stream.h"
#include "plan/lookup.h"

Source *lookup_source_open(Arena *arena, Runtime *runtime, Store *store, const Rel *scan,
                           KeyLookup lookup);
