// Checks text for UTF-8 or ASCII, and finds where its characters start.
#pragma once

#include "base/runtime.h"

static inline bool utf8_continues(char byte) { return (byte & 0xC0) == 0x80; }

// The start of the character that holds the byte at `place`; past the text, its end.
static inline size_t utf8_start(Str text, size_t place) {
    if (place >= text.len) return text.len;
    while (place && utf8_continues(text.ptr[place])) place--;
    return place;
}

// Each gives the size of the longest valid prefix.
size_t ascii_prefix(Str text);
size_t utf8_prefix(Str text, Cpu cpu);
