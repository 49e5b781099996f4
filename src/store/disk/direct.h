// Writes a large file past the page cache, whose fresh pages cost more than formatting the bytes.
// Ranges are gathered into aligned blocks, and a thread of its own writes each as it fills.
#pragma once

#include "base/str.h"

enum { DIRECT_BLOCK_BYTES = 2 << 20 };

// Gives 0 or an errno value. `whole` is false only for the file's last block.
typedef int WriteBlock(void *context, uint64_t offset, Str bytes, bool whole);

typedef struct Direct Direct;

// Null if the process has enough of these open, or can't start a thread.
Direct *direct_open(WriteBlock *write, void *context);
// Threads may add disjoint ranges at once. Together they start at a block's edge, and have no gap.
// Gives the first error so far.
int direct_add(Direct *d, uint64_t offset, Str bytes);
// Waits for the thread, and frees `d`. With `complete`, it also writes the last block.
int direct_close(Direct *d, bool complete);
