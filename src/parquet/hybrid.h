// Parquet's hybrid of run lengths and bit packing, for levels and dictionary codes.
#pragma once

#include "base/buffer.h"

// The width for numbers up to `most`; at least 1.
static inline int hybrid_bits(size_t most) { return 64 - __builtin_clzll(most | 1); }

// Appends numbers of 1 to 16 bits.
void hybrid_encode(Buffer *out, const uint16_t *numbers, size_t count, int bits);
// Appends `count` copies of one number.
void hybrid_repeat(Buffer *out, uint16_t number, size_t count, int bits);
// Replaces `out` with `count` numbers of uint16_t. `bytes` has a Buffer's slack. False if it is
// damaged.
MUST_USE bool hybrid_decode(Buffer *out, Str bytes, size_t count, int bits);
// Whether `bytes` starts with one run of `count` copies of a number of up to 8 bits.
bool hybrid_is_all(Str bytes, size_t count, uint8_t number);
