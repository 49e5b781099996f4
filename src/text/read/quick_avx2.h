// The first and fastest try at a column: numbers of up to 16 characters and ISO times, four at
// once. The word-at-a-time converters of quick.c take whatever it leaves, which without AVX2 is
// all.
#pragma once

#include "text/read/quick.h"

enum { MOST_DIGITS = 19 };  // That always fit 64 bits.

static const uint64_t tens[MOST_DIGITS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                               1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                               1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

static inline void store_integer(void *out, size_t i, size_t width, Int128 value) {
    switch (width) {
    case 1: ((int8_t *)out)[i] = (int8_t)value; break;
    case 2: ((int16_t *)out)[i] = (int16_t)value; break;
    case 4: ((int32_t *)out)[i] = (int32_t)value; break;
    case 8: ((int64_t *)out)[i] = (int64_t)value; break;
    default: ((Wide *)out)[i] = value;
    }
}

// As `quick_convert`.
uint64_t quick_avx2(const ScannedFields *fields, Type type, Cpu cpu, void *out);
