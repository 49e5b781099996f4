// A value is mantissa * 2^e, and times 10^k it is mantissa * 5^k * 2^(e + k). Where k is from 0 to
// 27 that product fits 128 bits, so both the digits and whether they read back are exact integer
// arithmetic. That covers doubles from 1e-11 to 1e17; libc does the rest.
#include "convert/format_real.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "convert/digits.h"
#include "convert/format.h"

// The callers pass constant precisions, which turns the divisions into multiplications.
#define SPECIALIZED static inline __attribute__((always_inline))

enum { ALL_DIGITS = 17, MOST_FIVES = 27 };

#define FOUR_POWERS(first) (first), (first)*5, (first)*25, (first)*125
static const uint64_t powers_of_five[MOST_FIVES + 1] = {
    FOUR_POWERS(UINT64_C(1)),
    FOUR_POWERS(UINT64_C(625)),
    FOUR_POWERS(UINT64_C(390625)),
    FOUR_POWERS(UINT64_C(244140625)),
    FOUR_POWERS(UINT64_C(152587890625)),
    FOUR_POWERS(UINT64_C(95367431640625)),
    FOUR_POWERS(UINT64_C(59604644775390625)),
};

SPECIALIZED uint64_t ten_to(int exponent) { return powers_of_five[exponent] << exponent; }

// A value times the power of ten that gives it its kind's most digits before the point.
typedef struct {
    double real;
    TypeKind kind;
    int exponent;
    uint64_t whole;
    bool half;  // The fraction is a half or more.
    // The rest is known only if `exact`. Numbers from `least` to `greatest`, in units of
    // 2^-shift, read back as the value.
    bool exact;
    int shift;
    UInt128 least, greatest;
} Scaled;

static void scale_with_libc(Scaled *s) {
    char text[FORMAT_BYTES];
    snprintf(text, sizeof text, "%.40e", s->real);
    int most = real_precision(s->kind).most;
    s->whole = text[0] - '0';
    for (int i = 2; i <= most; i++) s->whole = 10 * s->whole + (text[i] - '0');
    s->half = text[most + 1] >= '5';
    s->exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    s->exact = false;
}

static bool reads_back_with_libc(double real, TypeKind kind, uint64_t digits, int exponent) {
    char text[FORMAT_BYTES];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)digits, exponent);
    return (kind == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL)) == real;
}

SPECIALIZED bool scale_exactly(Scaled *s, uint64_t mantissa, int twos, int most) {
    int k = most - 1 - s->exponent;
    if (k < 0 || k > MOST_FIVES) return false;
    // Two more bits, so that a quarter of the gap between values is whole.
    int shift = 2 - twos - k;
    uint64_t quarter_gap = powers_of_five[k];
    if (shift < 1) {
        quarter_gap <<= 1 - shift;
        shift = 1;
    }
    UInt128 value = (UInt128)(4 * mantissa) * quarter_gap;
    uint64_t halves = (uint64_t)(value >> (shift - 1));
    // The gap below a power of two is half as wide. A tie reads back as the even mantissa.
    uint64_t above = 2 * quarter_gap, below = mantissa & (mantissa - 1) ? above : quarter_gap;
    s->whole = halves / 2;
    s->half = halves % 2;
    s->shift = shift;
    s->least = value - (below - mantissa % 2);
    s->greatest = value + (above - mantissa % 2);
    return true;
}

SPECIALIZED Scaled scale(double real, TypeKind kind) {
    enum { FRACTION_BITS = 52, FLOAT_FRACTION_BITS = 23, BIAS = 1023 };
    uint64_t bits, implied = UINT64_C(1) << FRACTION_BITS;
    memcpy(&bits, &real, sizeof bits);
    int log2 = (int)(bits >> FRACTION_BITS) - BIAS, most = real_precision(kind).most;
    int kept = kind == TYPE_FLOAT ? FLOAT_FRACTION_BITS : FRACTION_BITS;
    uint64_t mantissa = (bits % implied + implied) >> (FRACTION_BITS - kept);
    // 78913 / 2^18 is log10(2), which gives the exponent or one less.
    Scaled s = {.real = real, .kind = kind, .exponent = log2 * 78913 >> 18};
    s.exact = scale_exactly(&s, mantissa, log2 - kept, most);
    if (s.exact && s.whole >= ten_to(most)) {
        s.exponent++;
        s.exact = scale_exactly(&s, mantissa, log2 - kept, most);
    }
    if (s.exact) return s;
    Scaled slow = {.real = real, .kind = kind};
    scale_with_libc(&slow);
    return slow;
}

// Halves go away from zero. The result is in the units of `whole`.
SPECIALIZED uint64_t round_to(const Scaled *s, TypeKind kind, int precision) {
    uint64_t unit = ten_to(real_precision(kind).most - precision);
    return unit == 1 ? s->whole + s->half : (s->whole + unit / 2) / unit * unit;
}

SPECIALIZED bool reads_back(const Scaled *s, uint64_t rounded) {
    if (UNLIKELY(!s->exact)) {
        int exponent = s->exponent + 1 - real_precision(s->kind).most;
        return reads_back_with_libc(s->real, s->kind, rounded, exponent);
    }
    return ((UInt128)rounded << s->shift) - s->least <= s->greatest - s->least;
}

SPECIALIZED RealDigits normalize(const Scaled *s, TypeKind kind, uint64_t rounded) {
    uint64_t digits = rounded * ten_to(ALL_DIGITS - real_precision(kind).most);
    if (digits == ten_to(ALL_DIGITS)) return (RealDigits){digits / 10, s->exponent + 1};
    return (RealDigits){digits, s->exponent};
}

RealDigits real_digits(double real, TypeKind kind, int precision) {
    Scaled s = scale(real, kind);
    return normalize(&s, kind, round_to(&s, kind, precision));
}

// As the "G" format with `precision` digits does.
static inline char *lay_out(char *out, RealDigits real, int precision) {
    uint64_t high = real.digits / TEN_TO_8, first = (uint32_t)high / TEN_TO_8;
    uint64_t middle = digits_spread(high - first * TEN_TO_8);
    uint64_t last = digits_spread(real.digits % TEN_TO_8);
    int count = (last ? 17 : 9) - digits_trailing_zeros(last ? last : middle);
    bool scientific = real.exponent >= precision || real.exponent < -4;
    bool below_one = !scientific && real.exponent < 0;
    digits_store(out, 0);
    out[1] = '.';
    out += below_one ? 1 - real.exponent : 0;
    *out = (char)('0' + first);
    digits_store(digits_store(out + 1, middle), last);
    if (below_one) return out + count;

    // The digits after the point are stored again, one place on.
    int whole = scientific ? 1 : real.exponent + 1;
    UInt128 fraction = ((UInt128)last << 64 | middle) >> 8 * ((whole - 1) % 16);
    out[whole] = '.';
    digits_store(digits_store(out + whole + 1, (uint64_t)fraction), (uint64_t)(fraction >> 64));
    char *end = out + (count > whole ? count + 1 : whole);
    if (!scientific) return end;
    end = stpcpy(end, real.exponent < 0 ? "E-0" : "E+0") - (abs(real.exponent) >= 10);
    return digits_leading(end, abs(real.exponent));
}

static bool has_digits(double real) { return isfinite(real) && real != 0; }

// .NET Framework drops the sign of zero.
static char *format_special(char *out, double real) {
    if (real == 0) return stpcpy(out, "0");
    return stpcpy(out, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
}

SPECIALIZED void round_trip(double real, TypeKind kind, RoundTrip *out) {
    RealPrecision precision = real_precision(kind);
    Scaled s = scale(real, kind);
    uint64_t usual = round_to(&s, kind, precision.usual), most = round_to(&s, kind, precision.most);
    bool enough = reads_back(&s, usual);
    out->rounded = normalize(&s, kind, enough ? usual : most);
    out->precision = enough ? precision.usual : precision.most;
}

void real_round_trip(double real, TypeKind kind, RoundTrip *out) {
    out->real = real;
    if (!has_digits(real)) return;
    if (kind == TYPE_FLOAT) {
        round_trip(fabs(real), TYPE_FLOAT, out);
    } else {
        round_trip(fabs(real), TYPE_DOUBLE, out);
    }
}

char *format_round_trip(char *out, const RoundTrip *real) {
    if (!has_digits(real->real)) return format_special(out, real->real);
    return lay_out(digits_sign(out, real->real < 0), real->rounded, real->precision);
}

char *format_real(char *out, double real, TypeKind kind) {
    RoundTrip rounded = {0};
    real_round_trip(real, kind, &rounded);
    return format_round_trip(out, &rounded);
}

char *format_real_shortest(char *out, double real, TypeKind kind) {
    if (!has_digits(real)) return format_special(out, real);
    RealPrecision limits = real_precision(kind);
    Scaled s = scale(fabs(real), kind);
    // Any shorter spelling is this one less its trailing zeros, but for subnormal values.
    bool normal = kind == TYPE_FLOAT ? isnormal((float)real) : isnormal(real);
    int precision = normal ? limits.usual - 1 : 1;
    while (precision < limits.most && !reads_back(&s, round_to(&s, kind, precision))) precision++;
    RealDigits digits = normalize(&s, kind, round_to(&s, kind, precision));
    return lay_out(digits_sign(out, real < 0), digits, MAX(precision, limits.usual));
}
