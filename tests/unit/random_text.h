// Seeded dialects, and delimited text that is hard to cut.
#pragma once

#include "text/dialect.h"

void pick_from_seed(unsigned number);
size_t pick(size_t count);
#define PICK(...) \
    str_from(((const char *[]){__VA_ARGS__})[pick(COUNT_OF(((const char *[]){__VA_ARGS__})))])

TextDialect random_dialect(void);
Str random_row_end(const TextDialect *d);
// Well-formed rows, with noise between their fields.
Str random_text(Arena *arena, const TextDialect *d, size_t width);
Str gzip_in_two_members(Arena *arena, Str text);
Str encode_text(Arena *arena, Str text, const char *encoding);  // By iconv's name.
