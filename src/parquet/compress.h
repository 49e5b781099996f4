// Compresses a page in Snappy's format.
#pragma once

#include "base/buffer.h"

// Appends one Snappy block that holds `head` and then `body`. Both lie in Buffers.
void compress_page(Buffer *out, Str head, Str body);
