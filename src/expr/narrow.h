// Integers, decimals and times as arrays of 64 bits, so that a kernel needs one loop for all
// widths.
#pragma once

#include "base/vector.h"

// The vector's own data, or its copy in `room`. Null if a value needs more than 64 bits, and for
// the integers that only U-SQL has.
const int64_t *narrow_load(const Vector *v, size_t rows, int64_t room[BATCH_ROWS]);
// Keeps the low bits.
void narrow_store(Vector *v, size_t rows, const int64_t *values);

// n / unit, for a positive unit, with a half rounded away from zero.
static inline int64_t narrow_round(int64_t n, int64_t unit) {
    int64_t rest = n % unit;
    return n / unit + (rest >= unit - rest) - (-rest >= unit + rest);
}
