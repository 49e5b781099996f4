#include "convert/format.h"

#include <utf8proc.h>

#include "convert/calendar.h"
#include "convert/digits.h"

#define TEN_TO_18 (100 * TEN_TO_16)

static UInt128 magnitude_of(Int128 n) { return n < 0 ? -(UInt128)n : (UInt128)n; }

static char *format_magnitude(char *out, UInt128 n) {
    if (n <= UINT64_MAX) return digits_unsigned(out, (uint64_t)n);
    uint64_t low = (uint64_t)(n % TEN_TO_16);
    out = format_magnitude(out, n / TEN_TO_16);
    return digits_padded(digits_padded(out, low / TEN_TO_8), low % TEN_TO_8);
}

char *format_integer(char *out, Int128 n) {
    return format_magnitude(digits_sign(out, n < 0), magnitude_of(n));
}

// Divides by 10^18 with two multiplications; the quotient must fit 64 bits. From Möller and
// Granlund, "Improved division by invariant integers", algorithm 4.
static uint64_t divide_by_ten_to_18(UInt128 n, uint64_t *remainder) {
    enum { SHIFT = 4 };  // Brings the divisor's top bit to bit 63.
    const uint64_t divisor = TEN_TO_18 << SHIFT, reciprocal = (uint64_t)(~(UInt128)0 / divisor);
    n <<= SHIFT;
    UInt128 estimate = (UInt128)reciprocal * (uint64_t)(n >> 64) + n;
    uint64_t quotient = (uint64_t)(estimate >> 64) + 1;
    uint64_t rest = (uint64_t)n - quotient * divisor;
    uint64_t too_high = -(uint64_t)(rest > (uint64_t)estimate);
    quotient += too_high;
    rest += too_high & divisor;
    bool too_low = rest >= divisor;
    *remainder = (too_low ? rest - divisor : rest) >> SHIFT;
    return quotient + too_low;
}

// U-SQL's decimal.
static char *format_trimmed_scale_18(char *out, UInt128 magnitude) {
    uint64_t fraction;
    out = digits_unsigned(out, divide_by_ten_to_18(magnitude, &fraction));
    *out = '.';
    out += fraction != 0;
    uint64_t first = fraction / (100 * TEN_TO_8), rest = fraction % (100 * TEN_TO_8);
    if (!rest) return digits_trailing(out, first);
    out = digits_padded(out, first);
    if (rest % 100 == 0) return digits_trailing(out, rest / 100);
    return digits_trailing(digits_padded(out, rest / 100), rest % 100 * 1000000);
}

static __attribute__((noinline)) char *format_any_scale(char *out, UInt128 magnitude, int scale,
                                                        bool trim) {
    char padded[2 * FORMAT_BYTES], *digits = padded + FORMAT_BYTES;
    memset(padded, '0', FORMAT_BYTES);
    char *end = format_magnitude(digits, magnitude), *point = end - scale;
    char *start = MIN(digits, point - 1);
    while (trim && end > point && end[-1] == '0') end--;
    out = mempcpy(out, start, point - start);
    if (end == point) return out;
    *out++ = '.';
    return mempcpy(out, point, end - point);
}

char *format_decimal(char *out, Int128 unscaled, int scale, bool trim) {
    out = digits_sign(out, unscaled < 0);
    UInt128 magnitude = magnitude_of(unscaled);
    if (scale == 18 && trim && (uint64_t)(magnitude >> 64) < TEN_TO_18) {
        return format_trimmed_scale_18(out, magnitude);
    }
    return format_any_scale(out, magnitude, scale, trim);
}

char *format_char(char *out, uint16_t unit) {
    utf8proc_int32_t code_point = utf8proc_codepoint_valid(unit) ? unit : 0xFFFD;
    return out + utf8proc_encode_char(code_point, (utf8proc_uint8_t *)out);
}

// Writes "aa:bb:cc", with `separator` for the colons.
static char *format_three_pairs(char *out, uint64_t a, uint64_t b, uint64_t c, char separator) {
    uint64_t pairs = a | b << 24 | c << 48;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000F00000F00000F);
    digits_store(out, tens | (pairs - 10 * tens) << 8);
    out[2] = out[5] = separator;
    return out + 8;
}

static char *format_civil_date(char *out, const Civil *civil) {
    unsigned year = civil->year;
    digits_store(out, digits_from_pairs(year / 100));
    return format_three_pairs(out + 2, year % 100, civil->month, civil->day, '-');
}

char *format_date(char *out, int32_t days) {
    Civil civil = civil_from_timestamp(days * DAY_US);
    return format_civil_date(out, &civil);
}

char *format_timestamp(char *out, int64_t us, char separator, int places) {
    Civil civil = civil_from_timestamp(us);
    out = format_civil_date(out, &civil);
    *out++ = separator;
    out = format_three_pairs(out, civil.hour, civil.minute, civil.second, ':');
    if (places == 0 || (places < 0 && !civil.microsecond)) return out;
    *out++ = '.';
    char *trimmed = digits_trailing(out, 100 * civil.microsecond);
    return places < 0 ? trimmed : out + places;
}

char *format_hex(char *out, Str bytes) {
    static const char hex[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.len; i++) {
        *out++ = hex[(uint8_t)bytes.ptr[i] >> 4];
        *out++ = hex[bytes.ptr[i] & 15];
    }
    return out;
}

static char *format_fixed_size(char *out, const Value *value) {
    switch (value->type.kind) {
    case TYPE_BOOL: return stpcpy(out, value->integer ? "true" : "false");
    case TYPE_FLOAT:
    case TYPE_DOUBLE: return format_real(out, value->real, value->type.kind);
    case TYPE_DECIMAL: return format_decimal(out, value->integer, value->type.scale, true);
    case TYPE_DATE: return format_date(out, (int32_t)value->integer);
    case TYPE_TIMESTAMP: return format_timestamp(out, (int64_t)value->integer, ' ', -1);
    default: return format_integer(out, value->integer);
    }
}

Str format_value(Arena *arena, const Value *value) {
    assert(!value->null);
    if (value->type.kind == TYPE_BINARY) {
        char *hex = arena_alloc(arena, 2 * value->text.len);
        return (Str){hex, format_hex(hex, value->text) - hex};
    }
    if (type_has_cells(value->type)) return str_copy(arena, value->text);
    char text[FORMAT_BYTES];
    return str_copy(arena, (Str){text, format_fixed_size(text, value) - text});
}
