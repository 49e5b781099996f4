// The decimal digits of floats and doubles.
#pragma once

#include "base/runtime.h"
#include "base/type.h"

// .NET works with the `usual` number of digits, or with `most`, which tell all values apart.
typedef struct {
    int usual, most;
} RealPrecision;

static inline RealPrecision real_precision(TypeKind kind) {
    return kind == TYPE_FLOAT ? (RealPrecision){7, 9} : (RealPrecision){15, 17};
}

enum { REAL_DIGITS = 17 };

typedef struct {
    uint64_t digits;  // Exactly REAL_DIGITS, padded with zeros on the right.
    int exponent;     // The power of ten of the first.
} RealDigits;

// Rounds a finite, positive value to `precision` digits, at most its kind's `most`.
RealDigits real_digits(double real, TypeKind kind, int precision);
// The same for a double, where an exact half goes to the even digit, as in printf.
RealDigits real_digits_to_even(double real, int precision);

enum { MOST_REALS = 64, REAL_SLOT_BYTES = 32 };

// As `format_real`, but faster, for up to MOST_REALS. Each text goes in its own slot, and the last
// slot has room for FORMAT_BYTES.
void format_reals(const double *reals, size_t count, TypeKind kind, Cpu cpu, char *slots,
                  Str *texts);
