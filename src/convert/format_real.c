// A value is mantissa * 2^e, and times 10^k it is mantissa * 5^k * 2^(e + k). Where k is from 0 to
// 27 that product fits 128 bits, so both the digits and whether they read back are exact integer
// arithmetic. That covers doubles from 1e-11 to 1e17; libc does the rest.
#include "convert/format_real.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "convert/digits.h"
#include "convert/format.h"
#include "convert/limbs.h"

enum { MOST_FIVES = 27 };

#define HALF (UINT64_C(1) << 63)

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

// The callers pass constant precisions, which turns the divisions into multiplications.
SPECIALIZED uint64_t ten_to(int exponent) { return powers_of_five[exponent] << exponent; }

// A value times the power of ten that gives it its kind's most digits before the point.
typedef struct {
    double real;
    TypeKind kind;
    int exponent;
    uint64_t whole;
    uint64_t fraction;  // In units of 2^-64. Unless `exact`, it only compares with 0 and a half.
    // The rest is known only if `exact`. Numbers from `least` to `greatest`, in units of
    // 2^-64, read back as the value.
    bool exact;
    UInt128 least, greatest;
} Scaled;

static void scale_with_libc(Scaled *s) {
    char text[FORMAT_BYTES];
    snprintf(text, sizeof text, "%.40e", s->real);
    int most = real_precision(s->kind).most;
    s->whole = text[0] - '0';
    for (int i = 2; i <= most; i++) s->whole = 10 * s->whole + (text[i] - '0');
    const char *rest = text + most + 1;
    bool is_round = (*rest == '0' || *rest == '5') && rest[1 + strspn(rest + 1, "0")] == 'e';
    s->fraction = (*rest >= '5' ? HALF : 0) + !is_round;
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
    // The power of two is shared out between the factors, so that the point falls at bit 64.
    int spare_bits = 63 - (k * 1217359 >> 19);  // 1217359 / 2^19 is log2(5).
    uint64_t fives = powers_of_five[k] << spare_bits;
    int shift = 64 + twos + k - spare_bits;
    UInt128 value = (UInt128)(mantissa << shift) * fives;
    // The gap below a power of two is half as wide. A tie reads back as the even mantissa.
    UInt128 above = (UInt128)(UINT64_C(1) << shift) * (fives / 2);
    UInt128 below = mantissa & (mantissa - 1) ? above : above / 2;
    s->whole = (uint64_t)(value >> 64);
    s->fraction = (uint64_t)value;
    s->least = value - below + mantissa % 2;
    s->greatest = value + above - mantissa % 2;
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
    return unit == 1 ? s->whole + (s->fraction >= HALF) : (s->whole + unit / 2) / unit * unit;
}

SPECIALIZED bool reads_back(const Scaled *s, uint64_t rounded) {
    if (UNLIKELY(!s->exact)) {
        int exponent = s->exponent + 1 - real_precision(s->kind).most;
        return reads_back_with_libc(s->real, s->kind, rounded, exponent);
    }
    return ((UInt128)rounded << 64) - s->least <= s->greatest - s->least;
}

SPECIALIZED RealDigits normalize(const Scaled *s, TypeKind kind, uint64_t rounded) {
    uint64_t digits = rounded * ten_to(REAL_DIGITS - real_precision(kind).most);
    if (digits == ten_to(REAL_DIGITS)) return (RealDigits){digits / 10, s->exponent + 1};
    return (RealDigits){digits, s->exponent};
}

RealDigits real_digits(double real, TypeKind kind, int precision) {
    Scaled s = scale(real, kind);
    return normalize(&s, kind, round_to(&s, kind, precision));
}

RealDigits real_digits_to_even(double real, int precision) {
    Scaled s = scale(real, TYPE_DOUBLE);
    uint64_t unit = ten_to(REAL_DIGITS - precision), rounded = round_to(&s, TYPE_DOUBLE, precision);
    bool is_tie = unit == 1 ? s.fraction == HALF : !s.fraction && rounded - s.whole == unit / 2;
    return normalize(&s, TYPE_DOUBLE, is_tie && rounded / unit % 2 ? rounded - unit : rounded);
}

// A value on its way to text. Its first digit is apart, so that the others make two limbs.
typedef struct {
    int exponent, precision;
    char first;
} Head;

SPECIALIZED Head split_digits(RealDigits real, int precision, uint32_t limbs[2]) {
    uint32_t high = (uint32_t)(real.digits / TEN_TO_8);
    limbs[0] = high % TEN_TO_8;
    limbs[1] = real.digits % TEN_TO_8;
    return (Head){real.exponent, precision, (char)('0' + high / TEN_TO_8)};
}

// As the "G" format does. `tail` is the 16 other digits, and as many more bytes may be read.
SPECIALIZED char *lay_out(char *out, Head head, const char *tail, const uint8_t nonzero[2]) {
    int count = 32 - __builtin_clz(1U | nonzero[0] << 1 | nonzero[1] << 9);
    bool scientific = head.exponent >= head.precision || head.exponent < -4;
    if (!scientific && head.exponent < 0) {
        memcpy(out, "0.000000", 8);
        out += 1 - head.exponent;
        *out = head.first;
        memcpy(out + 1, tail, 16);
        return out + count;
    }
    int whole = scientific ? 1 : head.exponent + 1;
    *out = head.first;
    memcpy(out + 1, tail, 16);
    out[whole] = '.';
    memcpy(out + whole + 1, tail + whole - 1, 16);
    char *end = out + (count > whole ? count + 1 : whole);
    if (!scientific) return end;
    memcpy(end, head.exponent < 0 ? "E-0" : "E+0", 4);
    return digits_leading(end + 2 + (abs(head.exponent) < 10), abs(head.exponent));
}

static bool has_digits(double real) { return isfinite(real) && real != 0; }

// .NET Framework drops the sign of zero.
static char *format_special(char *out, double real) {
    if (real == 0) return stpcpy(out, "0");
    return stpcpy(out, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
}

// Rounding comes first for all the values, so that their long chains of arithmetic overlap.
typedef struct {
    Head heads[MOST_REALS];
    uint32_t limbs[2 * MOST_REALS + LIMBS_AT_ONCE];
} Rounded;

SPECIALIZED void round_for_round_trip(const double *reals, size_t count, TypeKind kind,
                                      Rounded *out) {
    RealPrecision precision = real_precision(kind);
    for (size_t i = 0; i < count; i++) {
        Scaled s = scale(has_digits(reals[i]) ? fabs(reals[i]) : 1, kind);
        uint64_t usual = round_to(&s, kind, precision.usual);
        bool enough = reads_back(&s, usual);
        RealDigits digits =
            normalize(&s, kind, enough ? usual : round_to(&s, kind, precision.most));
        out->heads[i] =
            split_digits(digits, enough ? precision.usual : precision.most, out->limbs + 2 * i);
    }
}

static void lay_out_all(const double *reals, size_t count, Rounded *rounded, Cpu cpu, char *slot,
                        Str *texts) {
    char digits[COUNT_OF(rounded->limbs) * LIMB_DIGITS];
    uint8_t nonzero[COUNT_OF(rounded->limbs)];
    // One more group of limbs than is needed gives `lay_out` bytes to read past the last.
    memset(rounded->limbs + 2 * count, 0, LIMBS_AT_ONCE * sizeof(uint32_t));
    size_t limb_count = (2 * count / LIMBS_AT_ONCE + 1) * LIMBS_AT_ONCE;
    limbs_select(cpu)(rounded->limbs, limb_count, digits, nonzero);
    for (size_t i = 0; i < count; i++, slot += REAL_SLOT_BYTES) {
        char *end = has_digits(reals[i])
                        ? lay_out(digits_sign(slot, reals[i] < 0), rounded->heads[i],
                                  digits + 2 * i * LIMB_DIGITS, nonzero + 2 * i)
                        : format_special(slot, reals[i]);
        texts[i] = (Str){slot, end - slot};
    }
}

void format_reals(const double *reals, size_t count, TypeKind kind, Cpu cpu, char *slots,
                  Str *texts) {
    Rounded rounded;
    if (kind == TYPE_FLOAT) {
        round_for_round_trip(reals, count, TYPE_FLOAT, &rounded);
    } else {
        round_for_round_trip(reals, count, TYPE_DOUBLE, &rounded);
    }
    lay_out_all(reals, count, &rounded, cpu, slots, texts);
}

char *format_real(char *out, double real, TypeKind kind) {
    Str text;
    format_reals(&real, 1, kind, (Cpu){0}, out, &text);
    return out + text.len;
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
    Rounded rounded;
    rounded.heads[0] = split_digits(digits, MAX(precision, limits.usual), rounded.limbs);
    Str text;
    lay_out_all(&real, 1, &rounded, (Cpu){0}, out, &text);
    return out + text.len;
}
