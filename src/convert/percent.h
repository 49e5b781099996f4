// Percent-encoding, as in URLs.
#pragma once

#include "base/str.h"

// Leaves ASCII letters, digits and the characters in `kept` as they are.
Str percent_encode(Arena *arena, Str text, const char *kept);
// A '%' that two hexadecimal digits don't follow stands for itself.
Str percent_decode(Arena *arena, Str text);
