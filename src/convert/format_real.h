// The decimal digits of floats and doubles, for format strings.
#pragma once

#include "base/type.h"

// .NET works with the `usual` number of digits, or with `most`, which tell all values apart.
typedef struct {
    int usual, most;
} RealPrecision;

static inline RealPrecision real_precision(TypeKind kind) {
    return kind == TYPE_FLOAT ? (RealPrecision){7, 9} : (RealPrecision){15, 17};
}

typedef struct {
    uint64_t digits;  // Exactly 17, padded with zeros on the right.
    int exponent;     // The power of ten of the first.
} RealDigits;

// Rounds a finite, positive value to `precision` digits, at most its kind's `most`.
RealDigits real_digits(double real, TypeKind kind, int precision);
