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

// A number below 100. Like the next, it scribbles on eight bytes.
static inline char *put_pair(char *out, uint64_t n, bool is_padded) {
    bool has_tens = n >= 10 || is_padded;
    digits_store(out, digits_from_pairs(n) >> 8 * !has_tens);
    return out + 1 + has_tens;
}

static inline char *put_year(char *out, uint64_t year) {
    digits_store(out, digits_from_pairs(year / 100 | year % 100 << 16));
    return out + 4;
}

SPECIALIZED void add_padded(Builder *out, uint64_t n, int width) {
    if (n < 100 && width <= 2) {
        char *end = put_pair(builder_reserve(out, 8), n, width == 2);
        out->len = (size_t)(end - out->ptr);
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

// A pattern is read once into steps, of which most write a number or a byte.
typedef enum {
    STEP_SHORT_YEAR,
    STEP_MONTH,
    STEP_DAY,
    STEP_HOUR,
    STEP_HOUR_OF_12,
    STEP_MINUTE,
    STEP_SECOND,
    STEP_YEAR,
    STEP_BYTE,
    STEP_OTHER,
} StepKind;

enum { MOST_STEPS = 40, STEPS_ROOM_BYTES = 4 * MOST_STEPS + 8 };

typedef struct {
    const Culture *culture;
    size_t count;
    struct {
        uint8_t kind;
        char byte;
        int count;
    } each[MOST_STEPS];
} Steps;

static StepKind kind_of_step(TimeToken token) {
    if (token.kind != TIME_FIELD) return STEP_BYTE;
    switch (token.byte) {
    case 'y': return token.count <= 2 ? STEP_SHORT_YEAR : token.count == 4 ? STEP_YEAR : STEP_OTHER;
    case 'M': return token.count <= 2 ? STEP_MONTH : STEP_OTHER;
    case 'd': return token.count <= 2 ? STEP_DAY : STEP_OTHER;
    case 'H': return STEP_HOUR;
    case 'h': return STEP_HOUR_OF_12;
    case 'm': return STEP_MINUTE;
    case 's': return STEP_SECOND;
    default: return STEP_OTHER;
    }
}

// False if more may follow.
static bool read_steps(TimeTokens *tokens, Steps *steps) {
    TimeToken token;
    for (steps->count = 0; steps->count < MOST_STEPS; steps->count++) {
        if (!time_tokens_next(tokens, &token)) return true;
        bool separates = token.kind == TIME_OTHER && token.byte == '/';
        __auto_type step = &steps->each[steps->count];
        step->kind = (uint8_t)kind_of_step(token);
        step->byte = separates ? steps->culture->date_separator : token.byte;
        step->count = token.count;
    }
    return false;
}

typedef struct {
    Builder *out;
    size_t start;  // Of this time's text.
    int64_t us;
    int offset_minutes;
    bool zoned;
} Writing;

static bool add_other_field(const Writing *w, const Civil *civil, TimeToken field,
                            const Culture *culture) {
    Builder *out = w->out;
    size_t before = out->len;
    const char *half = civil->hour < 12 ? culture->am : culture->pm;
    const char *const *weekdays = field.count == 3 ? culture->short_weekdays : culture->weekdays;
    const char *const *months = field.count == 3 ? culture->short_months : culture->months;
    switch (field.byte) {
    case 'y': add_any_padded(out, civil->year, field.count); break;
    case 'M': builder_add(out, str_from(months[civil->month - 1])); break;
    case 'd':
        builder_add(out, str_from(weekdays[weekday_from_days(days_from_timestamp(w->us))]));
        break;
    case 't':
        for (int i = 0; *half && i < MIN(field.count, 2); i++) builder_char(out, half[i]);
        break;
    case 'g': builder_add(out, STR("A.D.")); break;
    case 'z': add_offset(out, w->offset_minutes, field.count); break;
    case 'K':  // A DateTime here has no Kind.
        if (w->zoned) add_offset(out, w->offset_minutes, 3);
        break;
    default:
        TRY(add_fraction(out, civil->microsecond, field));
        // A fraction with no digits takes its point with it.
        if (out->len == before && before > w->start && out->ptr[before - 1] == '.') out->len--;
    }
    return true;
}

static bool run_steps(const Writing *w, const Steps *steps) {
    Builder *out = w->out;
    Civil civil = civil_from_timestamp(w->us);
    const int pairs[STEP_YEAR] = {civil.year % 100,           civil.month,  civil.day,   civil.hour,
                                  (civil.hour + 11) % 12 + 1, civil.minute, civil.second};
    char *at = builder_reserve(out, STEPS_ROOM_BYTES);
    for (size_t i = 0, count = steps->count; i < count; i++) {
        __auto_type step = steps->each[i];
        if (step.kind == STEP_BYTE) {
            *at++ = step.byte;
        } else if (step.kind < STEP_YEAR) {
            at = put_pair(at, pairs[step.kind], step.count > 1);
        } else if (step.kind == STEP_YEAR) {
            at = put_year(at, civil.year);
        } else {
            out->len = (size_t)(at - out->ptr);
            TRY(add_other_field(w, &civil, (TimeToken){TIME_FIELD, step.byte, step.count},
                                steps->culture));
            at = builder_reserve(out, STEPS_ROOM_BYTES);
        }
    }
    out->len = (size_t)(at - out->ptr);
    return true;
}

// A valid pattern that this thread has used, since the next row's is mostly the same.
typedef struct {
    char pattern[MOST_STEPS];
    size_t len;
    const Culture *culture;  // Null if there is none.
    Steps steps;
} KnownPattern;

static bool run_new_pattern(const Writing *w, Str pattern, const Culture *culture,
                            KnownPattern *known) {
    known->culture = NULL;
    known->steps.culture = culture;
    TimeTokens tokens = timestamp_tokens(pattern, &known->steps.culture);
    bool fits = pattern.len <= sizeof known->pattern;
    for (; !read_steps(&tokens, &known->steps); fits = false) TRY(run_steps(w, &known->steps));
    TRY(!tokens.invalid);
    if (fits) {
        if (pattern.len) memcpy(known->pattern, pattern.ptr, pattern.len);
        known->len = pattern.len;
        known->culture = culture;
    }
    return run_steps(w, &known->steps);
}

bool pattern_format_timestamp(Builder *out, int64_t us, Str pattern) {
    return pattern_format_moment(out, (Moment){.us = us}, false, pattern, EN_US);
}

bool pattern_format_moment(Builder *out, Moment moment, bool zoned, Str pattern,
                           const Culture *culture) {
    static _Thread_local KnownPattern by_length[7];
    char letter = pattern.len == 1 ? pattern.ptr[0] : 0;
    if (letter == 's' || ((letter | ' ') == 'o' && !zoned)) {
        char *end = format_timestamp(builder_reserve(out, FORMAT_BYTES), moment.us, 'T',
                                     letter == 's' ? 0 : FRACTION_DIGITS);
        out->len = (size_t)(end - out->ptr);
        return true;
    }
    bool universal = (letter | ' ') == 'u' || (letter | ' ') == 'r';
    Writing w = {out, out->len, universal ? moment_utc(moment) : moment.us, moment.offset_minutes,
                 zoned};
    KnownPattern *known = &by_length[pattern.len % COUNT_OF(by_length)];
    bool is_known =
        known->culture == culture && str_equal(pattern, (Str){known->pattern, known->len});
    return is_known ? run_steps(&w, &known->steps) : run_new_pattern(&w, pattern, culture, known);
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
