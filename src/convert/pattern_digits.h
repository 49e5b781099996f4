// A number as a string of digits, which is what .NET's format strings round and lay out.
#pragma once

#include "convert/culture.h"
#include "convert/format.h"

// The value is 0.digits * 10^point. There are no trailing zeros, so zero has no digits.
typedef struct {
    char digits[FORMAT_BYTES];
    int count, point;
    bool negative;
} Numeral;

// A real, which must be finite, has its kind's most digits if `precise`, else the usual ones.
Numeral numeral_from(const Value *number, bool precise);
// Keeps `count` digits. Halves go away from zero, and zero loses its sign.
void numeral_round(Numeral *n, int count);
// Zero outside the digits.
static inline char numeral_digit(const Numeral *n, int index) {
    return index >= 0 && index < n->count ? n->digits[index] : '0';
}

// A pattern of `0 # . , % ;` and literals. No such pattern is invalid.
void numeral_format_custom(Builder *out, Numeral n, Str pattern, const Culture *culture);
