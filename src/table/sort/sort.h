// Sorts rows that are in memory, on all threads.
#pragma once

#include "table/sort/pile.h"

// Reorders the pile's parcels. The result lives in `arena`, and its `key` may have any value.
MUST_USE bool sort_pile(Runtime *runtime, Pile *pile, bool long_keys, Arena *arena, RowRefs *out,
                        Diag *diag);
