// LIKE patterns: % _ [a-c] [^a-c] and an escape character, over the characters of valid UTF-8.
// Matching takes at most the product of the two lengths.
#pragma once

#include "base/str.h"

typedef struct Like Like;

enum { NO_ESCAPE = -1 };

// With `fold`, both sides are taken in lower case. A pattern that ends in its escape character or
// inside a class matches nothing. The result does not borrow from `pattern`.
const Like *like_compile(Arena *arena, Str pattern, int32_t escape, bool fold);
bool like_match(const Like *like, Str text);
