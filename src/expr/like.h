// LIKE patterns: % _ [a-c] [^a-c] and an escape character, over the characters of valid UTF-8.
// Matching takes at most the product of the two lengths.
#pragma once

#include "base/str.h"

typedef struct Like Like;

enum { NO_ESCAPE = -1 };

// Characters match only themselves, and a range runs by code point unless there is a `collation`. A
// pattern that ends in its escape character or inside a class matches nothing. The result does not
// borrow from `pattern`.
const Like *like_compile(Arena *arena, Str pattern, int32_t escape, const uint8_t *collation);
bool like_match(const Like *like, Str text);
// The same, and gives the offset at which the first part that is not % matched.
bool like_find(const Like *like, Str text, size_t *offset);

// Where `wanted`, which is not empty, first is in `text`, or else the length of `text`.
size_t text_find(Str text, Str wanted);
