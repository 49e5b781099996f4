// What the fuzz targets share.
#pragma once

#include "base/stream.h"
#include "formats/source.h"

// Each target defines this. A sanitizer or an assertion reports a fault.
void fuzz(Arena *arena, Str input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Text is checked for UTF-8 before a parser sees it, so these give the input's valid start.
Str fuzz_text(Arena *arena, Str input);
Script fuzz_script(Arena *arena, Str input);
// Takes the input's first line, as `fuzz_text`.
Str fuzz_take_line(Arena *arena, Str *input);
// Takes the input's first byte, or gives 0.
uint8_t fuzz_take_byte(Str *input);

// A lake of the process's own, with `bytes` at `path`.
Store *fuzz_lake(Arena *arena, Str path, Str bytes);
// One file in that lake.
TextInput *fuzz_file(Arena *arena, Str bytes);
// One thread, 256 MB, and no warnings.
Runtime *fuzz_runtime(Arena *arena, bool with_simd);

// Columns a, b and c, of the U-SQL types that the input's first three bytes choose.
Columns fuzz_take_columns(Arena *arena, Str *input);
// Touches each value of the vector.
void fuzz_touch(Arena *arena, const Vector *values, size_t rows);
void fuzz_read_all(Arena *arena, Source *source);
void fuzz_extract(Arena *arena, Columns columns, const Extraction *extraction, Str bytes);
