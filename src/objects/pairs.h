// Lists of names and values: headers, a query's parameters, or settings.
#pragma once

#include "base/str.h"

typedef struct {
    Str name, value;
} Pair;
typedef LIST(Pair) Pairs;
// Adds nothing if the value is empty.
void pairs_add(Arena *arena, Pairs *pairs, const char *name, Str value);
// The last of this name, whatever its case. Empty if there is none.
Str pairs_get(Pairs pairs, const char *name);
Pairs pairs_sorted(Arena *arena, Pairs pairs);
// "a=1&b=2", encoded and in order of name.
Str pairs_query(Arena *arena, Pairs pairs);
