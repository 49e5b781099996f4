// Formats DateTime and TimeSpan values.
#include <stdlib.h>

#include "convert/calendar.h"
#include "convert/digits.h"
#include "convert/format.h"
#include "convert/pattern.h"
#include "convert/pattern_token.h"

static void add_any_padded(Builder *out, uint64_t n, int width) {
    char text[FORMAT_BYTES];
    Str digits = {text, digits_unsigned(text, n) - text};
    for (int i = (int)digits.len; i < width; i++) builder_char(out, '0');
    builder_add(out, digits);
}

SPECIALIZED void add_padded(Builder *out, uint64_t n, int width) {
    if (n < 100 && width <= 2) {
        bool has_tens = n >= 10 || width == 2;
        digits_store(builder_reserve(out, 8), digits_from_pairs(n) >> 8 * !has_tens);
        out->len += 1 + has_tens;
    } else if (n >= 1000 && n < 10000 && width <= 4) {
        digits_store(builder_reserve(out, 8), digits_from_pairs(n / 100 | n % 100 << 16));
        out->len += 4;
    } else {
        add_any_padded(out, n, width);
    }
}

// 'f' keeps trailing zeros, and 'F' drops them.
static bool add_fraction(Builder *out, int microseconds, TimeToken field) {
    if (field.count > FRACTION_DIGITS) return false;
    char text[FORMAT_BYTES];
    digits_padded(text, 100 * microseconds);
    size_t count = field.count;
    while (field.byte == 'F' && count && text[count - 1] == '0') count--;
    builder_add(out, (Str){text, count});
    return true;
}

static void add_offset(Builder *out, int minutes, int count) {
    builder_char(out, minutes < 0 ? '-' : '+');
    add_padded(out, abs(minutes) / 60, MIN(count, 2));
    if (count > 2) builder_format(out, ":%02d", abs(minutes) % 60);
}

SPECIALIZED void add_timestamp_field(Builder *out, int64_t us, const Civil *civil, TimeToken field,
                                     const Culture *culture) {
    int count = field.count, width = MIN(count, 2);
    if (field.byte == 'd' && count > 2) {
        const char *const *names = count == 3 ? culture->short_weekdays : culture->weekdays;
        builder_add(out, str_from(names[weekday_from_days(days_from_timestamp(us))]));
        return;
    }
    if (field.byte == 'M' && count > 2) {
        const char *const *names = count == 3 ? culture->short_months : culture->months;
        builder_add(out, str_from(names[civil->month - 1]));
        return;
    }
    const char *half = civil->hour < 12 ? culture->am : culture->pm;
    switch (field.byte) {
    case 'y': add_padded(out, count > 2 ? civil->year : civil->year % 100, count); break;
    case 'M': add_padded(out, civil->month, width); break;
    case 'd': add_padded(out, civil->day, width); break;
    case 'H': add_padded(out, civil->hour, width); break;
    case 'h': add_padded(out, (civil->hour + 11) % 12 + 1, width); break;
    case 'm': add_padded(out, civil->minute, width); break;
    case 's': add_padded(out, civil->second, width); break;
    case 't': builder_add(out, (Str){half, *half ? width : 0}); break;
    case 'g': builder_add(out, STR("A.D.")); break;
    default: break;  // 'K' is empty, since a DateTime here has no Kind.
    }
}

bool pattern_format_timestamp(Builder *out, int64_t us, Str pattern) {
    return pattern_format_moment(out, (Moment){.us = us}, false, pattern, EN_US);
}

bool pattern_format_moment(Builder *out, Moment moment, bool zoned, Str pattern,
                           const Culture *culture) {
    char letter = pattern.len == 1 ? pattern.ptr[0] : 0;
    if (letter == 's' || ((letter | ' ') == 'o' && !zoned)) {
        char *end = format_timestamp(builder_reserve(out, FORMAT_BYTES), moment.us, 'T',
                                     letter == 's' ? 0 : FRACTION_DIGITS);
        out->len = (size_t)(end - out->ptr);
        return true;
    }
    bool universal = (letter | ' ') == 'u' || (letter | ' ') == 'r';
    int64_t us = universal ? moment_utc(moment) : moment.us;
    Civil civil = civil_from_timestamp(us);
    TimeTokens tokens = timestamp_tokens(pattern, &culture);
    size_t start = out->len;
    for (TimeToken token; time_tokens_next(&tokens, &token);) {
        size_t before = out->len;
        if (token.kind != TIME_FIELD) {
            bool separates = token.kind == TIME_OTHER && token.byte == '/';
            builder_char(out, separates ? culture->date_separator : token.byte);
        } else if (token.byte == 'z' || (token.byte == 'K' && zoned)) {
            add_offset(out, moment.offset_minutes, token.byte == 'K' ? 3 : token.count);
        } else if (token.byte == 'f' || token.byte == 'F') {
            TRY(add_fraction(out, civil.microsecond, token));
            // A fraction with no digits takes its point with it.
            if (out->len == before && before > start && out->ptr[before - 1] == '.') out->len--;
        } else {
            add_timestamp_field(out, us, &civil, token, culture);
        }
    }
    return !tokens.invalid;
}

static bool add_timespan_field(Builder *out, uint64_t us, TimeToken field) {
    enum { MOST_DAY_DIGITS = 8 };
    switch (field.byte) {
    case 'd': add_padded(out, us / DAY_US, field.count); return field.count <= MOST_DAY_DIGITS;
    case 'h': add_padded(out, us / HOUR_US % 24, field.count); return field.count <= 2;
    case 'm': add_padded(out, us / MINUTE_US % 60, field.count); return field.count <= 2;
    case 's': add_padded(out, us / SECOND_US % 60, field.count); return field.count <= 2;
    default: return add_fraction(out, (int)(us % SECOND_US), field);
    }
}

// A custom format has no sign, and its literals must be quoted.
static bool add_custom_timespan(Builder *out, uint64_t us, Str pattern) {
    TimeTokens tokens = {.rest = pattern, .of_span = true};
    for (TimeToken token; time_tokens_next(&tokens, &token);) {
        if (token.kind == TIME_OTHER) return false;
        if (token.kind == TIME_LITERAL) builder_char(out, token.byte);
        if (token.kind == TIME_FIELD) TRY(add_timespan_field(out, us, token));
    }
    return !tokens.invalid;
}

bool pattern_format_timespan(Builder *out, int64_t us, Str pattern) {
    uint64_t length = us < 0 ? -(uint64_t)us : (uint64_t)us;
    if (pattern.len > 1) return add_custom_timespan(out, length, pattern);
    char letter = pattern.len ? pattern.ptr[0] : 'c';
    if (!letter || !strchr("ctTgG", letter)) return false;
    if (us < 0) builder_char(out, '-');
    bool brief = letter == 'g', full = letter == 'G';
    if (length >= DAY_US || full) {
        add_padded(out, length / DAY_US, 1);
        builder_char(out, brief || full ? ':' : '.');
    }
    add_padded(out, length / HOUR_US % 24, 2 - brief);
    builder_char(out, ':');
    add_padded(out, length / MINUTE_US % 60, 2);
    builder_char(out, ':');
    add_padded(out, length / SECOND_US % 60, 2);
    if (length % SECOND_US == 0 && !full) return true;
    builder_char(out, '.');
    return add_timespan_field(out, length,
                              (TimeToken){TIME_FIELD, brief ? 'F' : 'f', FRACTION_DIGITS});
}
