// Numbers and times as arrays of 64 bits, so that a kernel needs one loop for all widths.
#pragma once

#include "base/vector.h"

// The vector's own data, or its copy in `room`. Null if a value needs more than 64 bits.
const int64_t *narrow_load(const Vector *v, size_t rows, int64_t room[BATCH_ROWS]);
// Keeps the low bits.
void narrow_store(Vector *v, size_t rows, const int64_t *values);
// Whether each of `values` is in the range, but where `v` is null.
bool narrow_within(const Vector *v, size_t rows, const int64_t *values, Int128 least, Int128 most);

// The nearest doubles to any numbers. Null if one takes more than a division to find.
const double *narrow_load_reals(const Vector *v, size_t rows, double room[BATCH_ROWS]);
void narrow_store_reals(Vector *v, size_t rows, const double *values);

// n / unit, for a positive unit, with a half rounded away from zero.
static inline int64_t narrow_round(int64_t n, int64_t unit) {
    int64_t rest = n % unit;
    return n / unit + (rest >= unit - rest) - (-rest >= unit + rest);
}
