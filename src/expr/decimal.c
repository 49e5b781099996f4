#include "expr/decimal.h"

#include <math.h>

#include "convert/digits.h"
#include "convert/format_real.h"

enum { MOST_DIGITS = 38 };

// What was cut off a quotient, as a share of its last unit.
typedef enum { REST_NONE, REST_BELOW_HALF, REST_HALF, REST_ABOVE_HALF } Rest;

// A result before rounding, as a sign and 256 bits.
typedef struct {
    UInt128 high, low;
    bool negative;
    Rest rest;
} Exact;

static Exact exact_from(Int128 n) { return (Exact){.low = magnitude_of(n), .negative = n < 0}; }

static inline Exact product(UInt128 a, UInt128 b) {
    uint64_t a_low = (uint64_t)a, a_high = a >> 64, b_low = (uint64_t)b, b_high = b >> 64;
    UInt128 low = (UInt128)a_low * b_low;
    UInt128 first = (UInt128)a_high * b_low + (low >> 64);
    UInt128 second = (UInt128)a_low * b_high + (uint64_t)first;
    return (Exact){.high = (UInt128)a_high * b_high + (first >> 64) + (second >> 64),
                   .low = second << 64 | (uint64_t)low};
}

// False past 256 bits.
SPECIALIZED bool scale_up(Exact *x, int digits) {
    for (; digits > 0; digits -= MOST_DIGITS) {
        UInt128 factor = power_of_ten(MIN(digits, MOST_DIGITS)), high;
        Exact low = product(x->low, factor);
        TRY(!__builtin_mul_overflow(x->high, factor, &high));
        TRY(!__builtin_add_overflow(high, low.high, &x->high));
        x->low = low.low;
    }
    return true;
}

// Brings one more 64-bit digit down into `remainder`, and gives the quotient's next digit.
static uint64_t divide_digit(UInt128 *remainder, uint64_t digit, UInt128 divisor) {
    if (!(*remainder >> 64)) {
        UInt128 dividend = *remainder << 64 | digit;
        uint64_t quotient = dividend < divisor ? 0 : (uint64_t)(dividend / divisor);
        *remainder = dividend - quotient * divisor;
        return quotient;
    }
    // Knuth's algorithm D, whose test is exact for a divisor of two digits.
    int shift = __builtin_clzll((uint64_t)(divisor >> 64));
    UInt128 shifted_digit = (UInt128)digit << shift;
    UInt128 top = *remainder << shift | shifted_digit >> 64;
    uint64_t first = (uint64_t)(divisor << shift >> 64), second = (uint64_t)(divisor << shift);
    uint64_t quotient = top >> 64 >= first ? UINT64_MAX : (uint64_t)(top / first);
    UInt128 left = top - (UInt128)quotient * first;
    while (!(left >> 64) && (UInt128)quotient * second > (left << 64 | (uint64_t)shifted_digit)) {
        quotient--;
        left += first;
    }
    *remainder = (*remainder << 64 | digit) - quotient * divisor;
    return quotient;
}

static UInt128 divide_long(Exact *x, UInt128 divisor) {
    UInt128 remainder = x->high < divisor ? x->high : x->high % divisor;
    x->high = x->high < divisor ? 0 : x->high / divisor;
    UInt128 upper = divide_digit(&remainder, (uint64_t)(x->low >> 64), divisor);
    x->low = upper << 64 | divide_digit(&remainder, (uint64_t)x->low, divisor);
    return remainder;
}

// Gives the remainder. If `x` has a rest already, the divisor must be even.
SPECIALIZED UInt128 divide(Exact *x, UInt128 divisor) {
    assert(divisor);
    UInt128 remainder = x->low;
    if (divisor == TEN_TO_18 && x->high < TEN_TO_18) {  // The unit of U-SQL's decimal.
        uint64_t rest, upper = divide_by_ten_to_18(x->high << 64 | x->low >> 64, &rest);
        x->low = (UInt128)upper << 64 |
                 divide_by_ten_to_18((UInt128)rest << 64 | (uint64_t)x->low, &rest);
        x->high = 0;
        remainder = rest;
    } else if (x->high) {
        Exact spilled = *x;  // This leaves `x` in registers.
        remainder = divide_long(&spilled, divisor);
        *x = spilled;
    } else {
        uint64_t narrow = (x->low | divisor) >> 64 ? 0 : (uint64_t)divisor;
        x->low = narrow ? (uint64_t)x->low / narrow : x->low / divisor;
        remainder -= x->low * divisor;
    }
    if (2 * remainder == divisor) {
        x->rest = x->rest ? REST_ABOVE_HALF : REST_HALF;
    } else if (remainder || x->rest) {
        x->rest = 2 * remainder > divisor ? REST_ABOVE_HALF : REST_BELOW_HALF;
    }
    return remainder;
}

SPECIALIZED bool rounds_away(const Exact *x, Rounding rounding) {
    switch (rounding) {
    case ROUND_HALF_EVEN: return x->rest + (x->low & 1) > REST_HALF;
    case ROUND_HALF_AWAY: return x->rest >= REST_HALF;
    case ROUND_FLOOR: return x->rest && x->negative;
    case ROUND_CEILING: return x->rest && !x->negative;
    default: return false;
    }
}

// Multiplies by 10^digits and rounds to a whole number of at most `precision` digits.
SPECIALIZED bool finish(Exact *x, int digits, int precision, Rounding rounding, Int128 *out) {
    if (digits > 0) TRY(scale_up(x, digits));
    for (; digits < 0; digits += MOST_DIGITS) divide(x, power_of_ten(MIN(-digits, MOST_DIGITS)));
    bool away = rounds_away(x, rounding);
    if (x->high || x->low >= (UInt128)power_of_ten(precision) - away) return false;
    *out = x->negative ? -(Int128)(x->low + away) : (Int128)(x->low + away);
    return true;
}

static Exact at_scale(Decimal a, int scale) {
    Exact x = product(magnitude_of(a.unscaled), power_of_ten(scale - a.scale));
    x.negative = a.unscaled < 0;
    return x;
}

static bool is_smaller(const Exact *a, const Exact *b) {
    return a->high < b->high || (a->high == b->high && a->low < b->low);
}

bool decimal_add(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out) {
    if (a.scale == to.scale && b.scale == to.scale) {
        return !__builtin_add_overflow(a.unscaled, b.unscaled, out) &&
               magnitude_of(*out) < (UInt128)power_of_ten(to.precision);
    }
    int scale = MAX(a.scale, b.scale);
    Exact x = at_scale(a, scale), y = at_scale(b, scale);
    Exact *sum = is_smaller(&x, &y) ? &y : &x, *other = sum == &x ? &y : &x;
    if (x.negative == y.negative) {
        sum->high += other->high + __builtin_add_overflow(sum->low, other->low, &sum->low);
    } else {
        sum->high -= other->high + __builtin_sub_overflow(sum->low, other->low, &sum->low);
    }
    return finish(sum, to.scale - scale, to.precision, rounding, out);
}

bool decimal_subtract(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out) {
    return decimal_add(a, decimal_negate(b), to, rounding, out);
}

SPECIALIZED bool multiply(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out) {
    Exact x = product(magnitude_of(a.unscaled), magnitude_of(b.unscaled));
    x.negative = (a.unscaled < 0) != (b.unscaled < 0);
    return finish(&x, to.scale - a.scale - b.scale, to.precision, rounding, out);
}

bool decimal_multiply(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out) {
    return multiply(a, b, to, rounding, out);
}

// n / 10^9, if that is whole and fits. Such a quotient is the product with 5^9's inverse modulo
// 2^64.
static inline bool drop_nine_zeros(Int128 n, int64_t *out) {
    *out = (int64_t)((uint64_t)(n >> 9) * UINT64_C(0x8E47CE423A2E9C6D));
    return (Int128)*out * 1000000000 == n;
}

// U-SQL's decimals have 18 places, and most use no more than nine. Their product needs no division.
// Gives the first row for which that does not hold.
static size_t multiply_short(const Wide *a, const Wide *b, size_t row, size_t rows, Wide *out) {
    for (int64_t x, y; row < rows && drop_nine_zeros(a[row], &x) && drop_nine_zeros(b[row], &y);
         row++)
        out[row] = (Int128)x * y;
    return row;
}

bool decimal_multiply_all(const Vector *a, const Vector *b, size_t rows, Rounding rounding,
                          Vector *out) {
    Type to = out->type;
    bool may_be_short = to.precision == MOST_DIGITS &&
                        a->type.scale + b->type.scale - to.scale == 18 &&
                        MIN(a->type.precision, b->type.precision) > 18;
    for (size_t row = 0; row < rows; row++) {
        if (may_be_short && (row = multiply_short(a->data, b->data, row, rows, out->data)) == rows)
            break;
        if (vector_is_null(out, row)) continue;
        Int128 n;
        TRY(multiply(vector_decimal(a, row), vector_decimal(b, row), to, rounding, &n));
        vector_set_integer(out, row, n);
    }
    return true;
}

bool decimal_divide(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out) {
    assert(b.unscaled);
    int digits = to.scale + b.scale - a.scale;
    if (rounding == ROUND_TO_ZERO && digits >= 0 && digits <= MOST_DIGITS &&
        !__builtin_mul_overflow(a.unscaled, power_of_ten(digits), out)) {
        *out /= b.unscaled;
        return magnitude_of(*out) < (UInt128)power_of_ten(to.precision);
    }
    Exact x = {.low = magnitude_of(a.unscaled), .negative = (a.unscaled < 0) != (b.unscaled < 0)};
    TRY(scale_up(&x, digits));  // Past 256 bits, the quotient has more than 38 digits.
    divide(&x, magnitude_of(b.unscaled));
    return finish(&x, MIN(digits, 0), to.precision, rounding, out);
}

bool decimal_remainder(Decimal a, Decimal b, Type to, Rounding rounding, Int128 *out) {
    assert(b.unscaled);
    int scale = MAX(a.scale, b.scale);
    Exact x = at_scale(a, scale), y = at_scale(b, scale);
    if (!is_smaller(&x, &y)) {  // Only one was scaled up, so the smaller has 38 digits at most.
        UInt128 remainder = divide(&x, y.low);
        x = (Exact){.low = remainder, .negative = a.unscaled < 0};
    }
    return finish(&x, to.scale - scale, to.precision, rounding, out);
}

bool decimal_rescale(Decimal a, Type to, Rounding rounding, Int128 *out) {
    Exact x = exact_from(a.unscaled);
    return finish(&x, to.scale - a.scale, to.precision, rounding, out);
}

bool decimal_round(Decimal a, int places, Type to, Rounding rounding, Int128 *out) {
    if (places >= a.scale) return decimal_rescale(a, to, rounding, out);
    int lost = a.scale - places, gained = to.scale - places;
    if (MAX(lost, gained) <= 18 && !(magnitude_of(a.unscaled) >> 63)) {
        Exact n = {.low = (uint64_t)magnitude_of(a.unscaled), .negative = a.unscaled < 0};
        divide(&n, (uint64_t)power_of_ten(lost));
        uint64_t whole = (uint64_t)n.low + rounds_away(&n, rounding);
        Int128 magnitude = (Int128)((UInt128)whole * (uint64_t)power_of_ten(gained));
        *out = n.negative ? -magnitude : magnitude;
        return magnitude < power_of_ten(to.precision);
    }
    Exact x = exact_from(a.unscaled);
    TRY(finish(&x, places - a.scale, MOST_DIGITS, rounding, out));
    x = exact_from(*out);
    return finish(&x, to.scale - places, to.precision, rounding, out);
}

// Shifted to 127 and 64 bits, the two give at least 63 bits of quotient. `n` has `zeros` on top.
static double short_quotient(UInt128 n, int zeros, uint64_t divisor) {
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    int divisor_zeros = __builtin_clzll(divisor);
    n <<= zeros - 1;
    divisor <<= divisor_zeros;
    uint64_t quotient = (uint64_t)(n / divisor);
    union {
        uint64_t bits;
        double real;
    } power = {(uint64_t)(BIAS + divisor_zeros - (zeros - 1)) << FRACTION_BITS};
    // Half of it converts as a signed number, which is quicker. The last bit stands for all below.
    bool inexact = quotient & 1 || (UInt128)quotient * divisor != n;
    return (double)(int64_t)(quotient / 2 | inexact) * 2 * power.real;
}

double decimal_to_real(Decimal a) {
    if (!a.unscaled) return 0;
    UInt128 n = magnitude_of(a.unscaled), divisor = power_of_ten(a.scale);
    // Where doubles hold both exactly, their quotient is rounded only once.
    if (!((n | divisor) >> 53)) return (double)(int64_t)a.unscaled / (double)(int64_t)divisor;
    int shift = n >> 64 ? __builtin_clzll((uint64_t)(n >> 64)) : 64 + __builtin_clzll((uint64_t)n);
    if (!(divisor >> 64))
        return copysign(short_quotient(n, shift, (uint64_t)divisor),
                        (double)(int64_t)(a.unscaled >> 127));
    // With the dividend's top bit at 255, the quotient has more bits than rounding needs.
    Exact x = {.high = n << shift};
    bool inexact = divide(&x, divisor);
    int spare = x.high >> 64 ? 128 : 64;
    UInt128 top = spare == 128 ? x.high : x.high << 64 | x.low >> 64;
    inexact |= spare == 128 ? x.low != 0 : (uint64_t)x.low != 0;
    double real = ldexp((double)(top | inexact), spare - 128 - shift);
    return a.unscaled < 0 ? -real : real;
}

bool decimal_from_real(double real, int digits, Type to, Rounding rounding, Int128 *out) {
    TRY(isfinite(real));
    RealDigits rounded = real != 0 ? real_digits_to_even(fabs(real), digits) : (RealDigits){0};
    Exact x = {.low = rounded.digits, .negative = real < 0};
    return finish(&x, to.scale + rounded.exponent - (REAL_DIGITS - 1), to.precision, rounding, out);
}

bool decimal_from_bits(double real, Type to, Rounding rounding, Int128 *out) {
    enum { MANTISSA_BITS = 53, STEP_BITS = 64 };
    TRY(fabs(real) < 0x1p127);
    int twos;
    UInt128 mantissa = (uint64_t)(frexp(fabs(real), &twos) * 0x1p53);
    twos -= MANTISSA_BITS;
    Exact x = product(mantissa << MAX(twos, 0), power_of_ten(to.scale));
    x.negative = real < 0;
    for (; twos < 0; twos += STEP_BITS) divide(&x, (UInt128)1 << MIN(-twos, STEP_BITS));
    return finish(&x, 0, to.precision, rounding, out);
}
