// What the fuzz targets share.
#pragma once

#include "base/runtime.h"
#include "store/store.h"

// Each target defines this. A sanitizer or an assertion reports a fault.
void fuzz(Arena *arena, Str input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Scripts are checked for UTF-8 before a parser sees them, so this is the input's valid start.
Script fuzz_script(Arena *arena, Str input);
// A lake of the process's own, with `bytes` at `path`.
Store *fuzz_lake(Arena *arena, Str path, Str bytes);
