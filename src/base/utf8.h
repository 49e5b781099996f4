// Checks text for UTF-8 or ASCII. Each function gives the size of the longest valid prefix.
#pragma once

#include "base/runtime.h"

static inline bool utf8_continues(char byte) { return (byte & 0xC0) == 0x80; }

size_t ascii_prefix(Str text);
size_t utf8_prefix(Str text, Cpu cpu);
