#include "convert/pattern_digits.h"

#include <math.h>

#include "convert/format_real.h"

static void trim_zeros(Numeral *n) {
    while (n->count && n->digits[n->count - 1] == '0') n->count--;
    if (!n->count) *n = (Numeral){0};
}

static Numeral numeral_from_integer(Int128 integer, int scale) {
    char text[FORMAT_BYTES];
    Numeral n = {.negative = integer < 0};
    n.count = (int)(format_integer(text, integer) - text) - n.negative;
    n.point = n.count - scale;
    memcpy(n.digits, text + n.negative, n.count);
    trim_zeros(&n);
    return n;
}

Numeral numeral_from(const Value *number, bool precise) {
    Type type = number->type;
    if (!type_is_real(type)) return numeral_from_integer(number->integer, type.scale);
    if (number->real == 0) return (Numeral){0};
    RealPrecision precision = real_precision(type.kind);
    RealDigits real =
        real_digits(fabs(number->real), type.kind, precise ? precision.most : precision.usual);
    Numeral n = numeral_from_integer(real.digits, 0);
    n.point = real.exponent + 1;
    n.negative = number->real < 0;
    return n;
}

void numeral_round(Numeral *n, int count) {
    if (count >= n->count) return;
    bool up = numeral_digit(n, count) >= '5';
    n->count = MAX(count, 0);
    while (up && n->count && n->digits[n->count - 1] == '9') n->count--;
    if (up && n->count) {
        n->digits[n->count - 1]++;
    } else if (up) {
        n->digits[n->count++] = '1';
        n->point++;
    }
    trim_zeros(n);
}
