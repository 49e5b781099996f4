// Standard numeric format strings: a letter and a precision up to 99.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "convert/format_real.h"
#include "convert/pattern.h"
#include "convert/pattern_digits.h"

enum { NO_PRECISION = -1 };

typedef struct {
    char letter;  // Upper case.
    bool lower_case;
    int precision;
    const Culture *culture;
} Standard;

static bool read_standard(Str pattern, Standard *out) {
    if (!pattern.len) pattern = STR("G");
    unsigned char letter = pattern.ptr[0];
    if (!isalpha(letter)) return false;
    *out = (Standard){(char)toupper(letter), islower(letter), pattern.len > 1 ? 0 : NO_PRECISION,
                      out->culture};
    for (size_t i = 1; i < pattern.len; i++) {
        if (!isdigit((unsigned char)pattern.ptr[i]) || out->precision >= 10) return false;
        out->precision = 10 * out->precision + (pattern.ptr[i] - '0');
    }
    return true;
}

static int precision_or(Standard format, int usual) {
    return format.precision == NO_PRECISION ? usual : format.precision;
}

static void add_unsigned(Builder *out, const Numeral *n, int places, Standard format) {
    bool grouped = format.letter == 'N' || format.letter == 'C' || format.letter == 'P';
    if (n->point <= 0) builder_char(out, '0');
    for (int i = 0; i < n->point; i++) {
        if (grouped && i && (n->point - i) % 3 == 0)
            builder_add(out, str_from(format.culture->group));
        builder_char(out, numeral_digit(n, i));
    }
    if (places > 0) builder_char(out, format.culture->point);
    for (int i = 0; i < places; i++) builder_char(out, numeral_digit(n, n->point + i));
}

// F, N, C and P.
static void add_fixed(Builder *out, Numeral n, Standard format) {
    int places = precision_or(format, 2);
    if (format.letter == 'P' && n.count) n.point += 2;
    numeral_round(&n, n.point + places);
    const char *layout = n.negative ? "-n" : "n";
    if (format.letter == 'C')
        layout = n.negative ? format.culture->negative_money : format.culture->positive_money;
    for (; *layout; layout++) {
        if (*layout == 'n') {
            add_unsigned(out, &n, places, format);
        } else {
            builder_add(out,
                        *layout == '$' ? str_from(format.culture->currency) : (Str){layout, 1});
        }
    }
    if (format.letter == 'P') builder_add(out, STR(" %"));
}

static void add_zero_padded(Builder *out, const char *digits, const char *end, int width) {
    for (long zeros = width - (end - digits); zeros > 0; zeros--) builder_char(out, '0');
    builder_add(out, (Str){digits, (size_t)(end - digits)});
}

static void add_scientific(Builder *out, Numeral n, int places, Standard format) {
    int exponent = n.count ? n.point - 1 : 0;
    n.point = 1;
    if (n.negative) builder_char(out, '-');
    add_unsigned(out, &n, places, format);
    builder_char(out, format.lower_case ? 'e' : 'E');
    builder_char(out, exponent < 0 ? '-' : '+');
    char digits[FORMAT_BYTES];
    add_zero_padded(out, digits, format_integer(digits, abs(exponent)),
                    format.letter == 'E' ? 3 : 2);
}

static void add_exponential(Builder *out, const Value *number, Standard format) {
    int places = precision_or(format, 6);
    Numeral n = numeral_from(number, places >= real_precision(number->type.kind).usual);
    numeral_round(&n, places + 1);
    add_scientific(out, n, places, format);
}

static void add_general(Builder *out, const Value *number, Standard format) {
    int usual = real_precision(number->type.kind).usual, precision = format.precision;
    Numeral n = numeral_from(number, precision > usual);
    if (precision <= 0) precision = type_is_real(number->type) ? usual : FORMAT_BYTES;
    numeral_round(&n, precision);
    bool always_fixed = number->type.kind == TYPE_DECIMAL && format.precision == NO_PRECISION;
    if (!always_fixed && (n.point > precision || n.point < -3)) {
        add_scientific(out, n, n.count - 1, format);
        return;
    }
    if (n.negative) builder_char(out, '-');
    add_unsigned(out, &n, n.count - n.point, format);
}

// D and X.
static void add_integer(Builder *out, const Value *number, Standard format) {
    char text[FORMAT_BYTES], *start = text, *end;
    if (format.letter == 'X') {
        const char *hex = format.lower_case ? "0123456789abcdef" : "0123456789ABCDEF";
        uint64_t bits =
            (uint64_t)number->integer & UINT64_MAX >> (64 - 8 * type_width(number->type));
        for (start = end = text + sizeof text; bits || start == end; bits /= 16)
            *--start = hex[bits % 16];
    } else {
        if (number->integer < 0) builder_char(out, '-');
        end = format_integer(text, (Int128)magnitude_of(number->integer));
    }
    add_zero_padded(out, start, end, format.precision);
}

static void add_round_trip(Builder *out, const Value *number, const Culture *culture) {
    char text[FORMAT_BYTES];
    size_t size = (size_t)(format_real(text, number->real, number->type.kind) - text);
    char *point = memchr(text, '.', size);
    if (point) *point = culture->point;
    builder_add(out, (Str){text, size});
}

static bool add_standard(Builder *out, const Value *number, Standard format) {
    switch (format.letter) {
    case 'C':
    case 'F':
    case 'N':
    case 'P': add_fixed(out, numeral_from(number, false), format); return true;
    case 'E': add_exponential(out, number, format); return true;
    case 'G': add_general(out, number, format); return true;
    case 'D':
    case 'X':
        if (!type_is_integer(number->type)) return false;
        add_integer(out, number, format);
        return true;
    case 'R':
        if (!type_is_real(number->type)) return false;
        add_round_trip(out, number, format.culture);
        return true;
    default: return false;
    }
}

bool pattern_format_number(Builder *out, const Value *number, Str pattern, const Culture *culture) {
    Standard format = {.culture = culture};
    if (type_is_real(number->type) && !isfinite(number->real)) {
        const char *infinity = number->real < 0 ? culture->minus_infinity : culture->infinity;
        builder_add(out, str_from(isnan(number->real) ? "NaN" : infinity));
    } else if (read_standard(pattern, &format)) {
        return add_standard(out, number, format);
    } else {
        numeral_format_custom(out, numeral_from(number, false), pattern, culture);
    }
    return true;
}
