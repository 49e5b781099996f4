// Integers, decimals and reals from text.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "convert/parse.h"

// A well-formed number, whose value is `digits`, less any point and commas, times 10^exponent.
typedef struct {
    bool negative;
    Str digits;
    int64_t count, exponent;  // `count` is of the digits from the first that is not 0.
} Numeral;

static bool take_sign(Str *text) {
    bool negative = text->len && text->ptr[0] == '-';
    if (negative || (text->len && text->ptr[0] == '+')) *text = str_slice(*text, 1, text->len);
    return negative;
}

ParseResult parse_integer(Str text, Type type, Int128 *out) {
    text = trim_blanks(text);
    bool negative = take_sign(&text);
    if (!text.len) return PARSE_INVALID;
    Int128 n = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!is_digit_byte(text.ptr[i])) return PARSE_INVALID;
        if (n <= UINT64_MAX) n = n * 10 + (text.ptr[i] - '0');
    }
    *out = negative ? -n : n;
    return *out < type_min(type) || *out > type_max(type) ? PARSE_OVERFLOW : PARSE_OK;
}

// exponent = ("e" | "E") [sign] digits
static bool add_exponent(Str text, NumberStyle style, Numeral *numeral) {
    char letter = (char)(text.ptr[0] | 0x20);
    TRY(style & NUMBER_EXPONENT);
    TRY(letter == 'e' || (letter == 'd' && (style & NUMBER_D_EXPONENT)));
    text = str_slice(text, 1, text.len);
    bool negative = take_sign(&text);
    int64_t exponent = 0;
    for (size_t i = 0; i < text.len; i++) {
        TRY(is_digit_byte(text.ptr[i]));
        if (exponent <= UINT32_MAX) exponent = exponent * 10 + (text.ptr[i] - '0');
    }
    numeral->exponent += negative ? -exponent : exponent;
    return text.len > 0;
}

// numeral = [sign] {digit | ","} ["." {digit}] [exponent]
static bool read_numeral(Str text, NumberStyle style, Numeral *out) {
    *out = (Numeral){.negative = take_sign(&text)};
    bool has_digit = false, has_point = false;
    size_t i = 0;
    for (; i < text.len; i++) {
        char c = text.ptr[i];
        if (is_digit_byte(c)) {
            has_digit = true;
            out->count += out->count || c != '0';
            out->exponent -= has_point;
        } else if (c == '.' && !has_point) {
            has_point = true;
        } else if (c != ',' || !(style & NUMBER_THOUSANDS) || !has_digit || has_point) {
            break;
        }
    }
    out->digits = str_slice(text, 0, i);
    return has_digit && (i == text.len || add_exponent(str_slice(text, i, text.len), style, out));
}

// Removes and gives the next digit; 0 once there are none.
static int take_digit(Str *digits) {
    while (digits->len) {
        char c = digits->ptr[0];
        *digits = str_slice(*digits, 1, digits->len);
        if (is_digit_byte(c)) return c - '0';
    }
    return 0;
}

static Str significant(Str digits) {
    while (digits.len && digits.ptr[0] < '1') digits = str_slice(digits, 1, digits.len);
    return digits;
}

ParseResult parse_decimal(Str text, Type type, NumberStyle style, Int128 *unscaled) {
    Numeral numeral;
    if (!read_numeral(trim_blanks(text), style, &numeral)) return PARSE_INVALID;
    int64_t kept = numeral.count ? numeral.count + numeral.exponent + type.scale : 0;
    if (kept > type.precision) return PARSE_OVERFLOW;
    Str rest = significant(numeral.digits);
    Int128 n = 0;
    for (int64_t i = 0; i < kept; i++) n = n * 10 + take_digit(&rest);
    int next = kept < 0 ? 0 : take_digit(&rest);
    bool more = significant(rest).len > 0;
    n += next > 5 || (next == 5 && (more || (n & 1) || (style & NUMBER_HALF_AWAY)));
    if (n > type_max(type)) return PARSE_OVERFLOW;
    *unscaled = numeral.negative ? -n : n;
    return next || more ? PARSE_ROUNDED : PARSE_OK;
}

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

// 10^n is 5^n * 2^n, and 5^27 fits 63 bits, so integer arithmetic is exact and rounds only once.
double real_from_digits(uint64_t digits, int exponent, TypeKind kind) {
    if (!digits) return 0;
    uint64_t fives = (uint64_t)(power_of_ten(abs(exponent)) >> abs(exponent));
    if (exponent >= 0) {
        UInt128 product = (UInt128)digits * fives;
        if (kind == TYPE_FLOAT) return (float)product * (float)power_of_two(exponent);
        return (double)product * power_of_two(exponent);
    }
    int digits_shift = __builtin_clzll(digits), fives_shift = __builtin_clzll(fives);
    UInt128 dividend = (UInt128)(digits << digits_shift) << 62;
    uint64_t divisor = fives << fives_shift, quotient = (uint64_t)(dividend / divisor);
    // A remainder goes in the lowest bit, where it only breaks ties.
    int64_t bits = (int64_t)(quotient | ((UInt128)quotient * divisor != dividend));
    double scale = power_of_two(exponent + fives_shift - digits_shift - 62);
    return (kind == TYPE_FLOAT ? (float)bits : (double)bits) * scale;
}

// Spelled with no point, the number means the same to libc in every locale.
static double real_from_libc(const Numeral *numeral, TypeKind kind) {
    enum { DECIDING_DIGITS = 770 };  // No midpoint between two doubles has more.
    char text[DECIDING_DIGITS + 32];
    Str rest = significant(numeral->digits);
    int64_t kept = MIN(numeral->count, DECIDING_DIGITS);
    for (int64_t i = 0; i < kept; i++) text[i] = (char)('0' + take_digit(&rest));
    snprintf(text + kept, 32, "%de%lld", significant(rest).len > 0,
             (long long)(numeral->exponent + numeral->count - kept - 1));
    return kind == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
}

static ParseResult parse_real_word(Str text, double *out) {
    bool negative = take_sign(&text);
    if (str_is(text, "Infinity")) {
        *out = negative ? -INFINITY : INFINITY;
        return PARSE_OK;
    }
    *out = NAN;
    return str_is(text, "NaN") ? PARSE_OK : PARSE_INVALID;
}

ParseResult parse_real(Str text, Type type, NumberStyle style, double *out) {
    Numeral numeral;
    text = trim_blanks(text);
    if (!read_numeral(text, style | NUMBER_EXPONENT, &numeral)) return parse_real_word(text, out);
    double real;
    if (numeral.count <= 19 && llabs(numeral.exponent) <= EXACT_EXPONENT) {
        uint64_t digits = 0;
        Str rest = significant(numeral.digits);
        for (int64_t i = 0; i < numeral.count; i++) digits = digits * 10 + take_digit(&rest);
        real = real_from_digits(digits, (int)numeral.exponent, type.kind);
    } else {
        real = real_from_libc(&numeral, type.kind);
    }
    *out = numeral.negative ? -real : real;
    return isinf(real) ? PARSE_OVERFLOW : PARSE_OK;
}
