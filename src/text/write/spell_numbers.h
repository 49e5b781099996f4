// Spells a whole tile of integers or short decimals at once, with no branch on any one value.
#pragma once

#include "base/runtime.h"
#include "text/write/fields.h"

// Starts `out` and fills it but for the nulls. False, with nothing done, for other types, and for
// decimals unless their scale is 18 and each has at most 7 places and 11 digits before them.
bool spell_numbers(const Vector *vector, Tile tile, Cpu cpu, Fields *out);
