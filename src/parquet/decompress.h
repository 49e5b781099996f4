// Reads Snappy's format, in two thirds of the time of the library, which calls memmove for each
// copy.
#pragma once

#include "base/buffer.h"

// `packed` has a Buffer's slack. Replaces `out`. False unless it is sound and gives `size` bytes.
MUST_USE bool decompress_page(Str packed, size_t size, Buffer *out);
