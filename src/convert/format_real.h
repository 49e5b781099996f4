// The decimal digits of floats and doubles.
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

typedef struct {
    double real;
    RealDigits rounded;  // With `precision`, unset for zero, NaN and the infinities.
    int precision;
} RoundTrip;

// The two halves of `format_real`.
void real_round_trip(double real, TypeKind kind, RoundTrip *out);
char *format_round_trip(char *out, const RoundTrip *real);
