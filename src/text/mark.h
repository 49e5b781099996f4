// Finds the bytes that a writer may have to quote or escape.
#pragma once

#include "base/runtime.h"

enum { MARK_BLOCK_BYTES = 64, MOST_STOPS = 5 };

// Sets bit i of masks[b] where text[64 * b + i] is one of `stops`, which may repeat, and gives the
// number of bits set. The caller pads text to whole blocks.
typedef size_t MarkKernel(const char *text, size_t blocks, const char stops[MOST_STOPS],
                          uint64_t *masks);
MarkKernel *mark_select(Cpu cpu);
