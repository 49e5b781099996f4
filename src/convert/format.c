#include "convert/format.h"

#include <utf8proc.h>

#include "convert/calendar.h"
#include "convert/digits.h"

static char *format_magnitude(char *out, UInt128 n) {
    if (n <= UINT64_MAX) return digits_unsigned(out, (uint64_t)n);
    uint64_t low = (uint64_t)(n % TEN_TO_16);
    out = format_magnitude(out, n / TEN_TO_16);
    return digits_padded(digits_padded(out, low / TEN_TO_8), low % TEN_TO_8);
}

char *format_integer(char *out, Int128 n) {
    return format_magnitude(digits_sign(out, n < 0), magnitude_of(n));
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

// A column's dates are mostly from a few years, so each thread remembers those that it spelled.
typedef struct {
    char text[12];  // Starts with a zero byte until it is used.
    int32_t days;
} KnownDate;
static _Thread_local KnownDate known_dates[2048];

static __attribute__((noinline)) void learn_date(KnownDate *known, int32_t days) {
    Civil civil = civil_from_timestamp(days * DAY_US);
    unsigned year = civil.year;
    digits_store(known->text, digits_from_pairs(year / 100));
    format_three_pairs(known->text + 2, year % 100, civil.month, civil.day, '-');
    known->days = days;
}

static inline char *copy_date(char *out, int32_t days) {
    KnownDate *known = &known_dates[(uint32_t)days % COUNT_OF(known_dates)];
    if (known->days != days || !known->text[0]) learn_date(known, days);
    memcpy(out, known->text, sizeof known->text);
    return out + strlen("yyyy-MM-dd");
}

char *format_date(char *out, int32_t days) { return copy_date(out, days); }

char *format_timestamp(char *out, int64_t us, char separator, int places) {
    // Counting from before the year 1 lets the divisions be unsigned.
    enum { EARLIER_DAYS = 1 << 20, DAY_SECONDS = 24 * 60 * 60 };
    uint64_t since = (uint64_t)us + EARLIER_DAYS * DAY_US, seconds = since / SECOND_US;
    uint32_t time = seconds % DAY_SECONDS, minutes = time / 60, fraction = since % SECOND_US;
    out = copy_date(out, (int32_t)(seconds / DAY_SECONDS) - EARLIER_DAYS);
    *out++ = separator;
    out = format_three_pairs(out, minutes / 60, minutes % 60, time % 60, ':');
    if (places == 0 || (places < 0 && !fraction)) return out;
    *out++ = '.';
    if (places < 0) return digits_trailing(out, 100 * fraction);
    digits_store(out, fraction ? digits_spread(100 * fraction) : 0);
    return out + places;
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
