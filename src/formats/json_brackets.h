// Finds the brackets of JSON text that lie outside its strings, as one bit for each byte.
#pragma once

#include "base/runtime.h"

// `text` starts outside a string and is padded to whole blocks of 64. False if it has a comment or
// a single-quoted string, which only the scanner can follow.
MUST_USE bool json_mark_brackets(Str text, Cpu cpu, uint64_t *masks);
// Where the container that starts at `start` ends, or 0 if it does not.
size_t json_container_end(Str text, const uint64_t *masks, size_t start);
