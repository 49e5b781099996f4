// Sizes as options spell them.
#pragma once

#include "base/common.h"

// Units are powers of 1,000 as KB, and of 1,024 as K or KiB.
MUST_USE bool parse_size(const char *text, uint64_t *bytes);
