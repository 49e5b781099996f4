// A dimension's numbers in an array, by an integer key. For a large batch this is several times
// quicker than a join.
#pragma once

#include "load/internal.h"

// Reads `members`. `*out` gives the number for a 64-bit key, or null if there is none. It is itself
// null where only a join will do: the keys are too many, lie far apart, or come twice.
MUST_USE bool member_index_open(Load *l, Rel *members, const Expr *key, const Expr *number,
                                const Function **out);
