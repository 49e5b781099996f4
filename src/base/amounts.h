// Counts and sizes as people read them.
#pragma once

#include "base/str.h"

const char *count_text(Arena *arena, uint64_t count);                     // "16,044"
const char *amount_text(Arena *arena, uint64_t count, const char *noun);  // "1 file", "2 files"
const char *bytes_text(Arena *arena, uint64_t bytes);                     // "4.1 MB"
