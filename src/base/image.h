// This program as it lies in memory. Its code and constants have the same offsets in every process
// of one build.
#pragma once

#include "base/str.h"

// The linker's hash of the program.
Str image_build_id(void);
// False unless `address` is that of code or of a constant.
MUST_USE bool image_offset(const void *address, uint64_t *out);
// Null if there is neither at `offset`.
const void *image_address(uint64_t offset);
