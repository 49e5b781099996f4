// Finds a short string all over a text, as one bit for each byte.
#pragma once

#include "base/runtime.h"

enum { BLOCK_BYTES = 64 };

static inline uint64_t bits_below(size_t count) {
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

// Sets bit i of masks[b] if `needle`, which is not empty, starts at text[64 * b + i], and else
// clears it. The caller pads the text to whole blocks, and by the needle's length.
typedef void FindKernel(const char *text, size_t blocks, Str needle, uint64_t *masks);
FindKernel *find_select(Cpu cpu);
