// ParseExact of DateTime and TimeSpan.
#include <ctype.h>
#include <strings.h>

#include "convert/calendar.h"
#include "convert/pattern.h"
#include "convert/pattern_token.h"

typedef enum { YEAR, MONTH, DAY, WEEKDAY, HOUR, MINUTE, SECOND, TICKS, PM, OFFSET, PARTS } Part;

typedef struct {
    Str text;
    int parts[PARTS];  // OFFSET is in minutes.
    bool seen[PARTS];
    bool twelve_hours, skips_blanks;
    const Culture *culture;
} Reading;

// A part that is given twice must agree.
static bool set_part(Reading *r, Part part, int value) {
    if (r->seen[part] && r->parts[part] != value) return false;
    r->seen[part] = true;
    r->parts[part] = value;
    return true;
}

static bool next_is(Str text, char byte) { return text.len && text.ptr[0] == byte; }
static void skip(Str *text, size_t count) { *text = str_slice(*text, count, text->len); }

static bool take_word(Reading *r, const char *word, size_t length) {
    if (r->text.len < length || strncasecmp(r->text.ptr, word, length) != 0) return false;
    skip(&r->text, length);
    return true;
}

static inline bool take_digits(Reading *r, int least, int most, int *out) {
    enum { TOO_LARGE = 100000000 };  // For any part, so counting can stop there.
    Str text = r->text;
    int count = 0, value = 0;
    for (; count < most && (size_t)count < text.len && is_digit_byte(text.ptr[count]); count++)
        value = MIN(10 * value + (text.ptr[count] - '0'), TOO_LARGE);
    skip(&r->text, (size_t)count);
    *out = value;
    return count >= least;
}

// One letter takes one digit or two; more take exactly two.
static inline bool take_pair(Reading *r, Part part, int count) {
    int value;
    return take_digits(r, MIN(count, 2), 2, &value) && set_part(r, part, value);
}

static bool take_year(Reading *r, int count) {
    enum { LAST_TWO_DIGIT_YEAR = 2029 };
    int year;
    TRY(take_digits(r, count, MAX(count, 2), &year));
    if (count <= 2) year += year + 2000 <= LAST_TWO_DIGIT_YEAR ? 2000 : 1900;
    return set_part(r, YEAR, year);
}

static bool take_name(Reading *r, Part part, int count) {
    const Culture *c = r->culture;
    const char *const *names = part == MONTH ? c->months : c->weekdays;
    if (count == 3) names = part == MONTH ? c->short_months : c->short_weekdays;
    for (int i = 0; i < (part == MONTH ? 12 : 7); i++) {
        if (take_word(r, names[i], strlen(names[i]))) {
            return set_part(r, part, part == MONTH ? i + 1 : i);
        }
    }
    return false;
}

static bool take_fraction(Reading *r, TimeToken field) {
    int value, before = (int)r->text.len;
    if (field.count > FRACTION_DIGITS) return false;
    TRY(take_digits(r, field.byte == 'f' ? field.count : 0, field.count, &value));
    int digits = before - (int)r->text.len;
    return set_part(r, TICKS, value * (int)power_of_ten(FRACTION_DIGITS - digits));
}

static bool take_half_of_day(Reading *r, int count) {
    if (!*r->culture->am) return true;
    if (take_word(r, "AM", MIN(count, 2))) return set_part(r, PM, false);
    return take_word(r, "PM", MIN(count, 2)) && set_part(r, PM, true);
}

static bool take_offset(Reading *r, int count) {
    int sign = next_is(r->text, '-') ? -1 : 1, hours, minutes = 0;
    TRY(str_take_byte(&r->text, '+') || str_take_byte(&r->text, '-'));
    TRY(take_digits(r, count == 2 ? 2 : 1, 2, &hours));
    if (count > 2) {
        str_take_byte(&r->text, ':');
        TRY(take_digits(r, 2, 2, &minutes));
    }
    if (minutes > 59 || 60 * hours + minutes > 14 * 60) return false;
    return set_part(r, OFFSET, sign * (60 * hours + minutes));
}

static bool take_zone(Reading *r) {
    if (next_is(r->text, '+') || next_is(r->text, '-')) return take_offset(r, 3);
    return !str_take_byte(&r->text, 'Z') || set_part(r, OFFSET, 0);
}

static bool take_field(Reading *r, TimeToken field) {
    int count = field.count;
    switch (field.byte) {
    case 'y': return take_year(r, count);
    case 'M': return count > 2 ? take_name(r, MONTH, count) : take_pair(r, MONTH, count);
    case 'd': return count > 2 ? take_name(r, WEEKDAY, count) : take_pair(r, DAY, count);
    case 'h': r->twelve_hours = true; return take_pair(r, HOUR, count);
    case 'H': return take_pair(r, HOUR, count);
    case 'm': return take_pair(r, MINUTE, count);
    case 's': return take_pair(r, SECOND, count);
    case 't': return take_half_of_day(r, count);
    case 'g': return take_word(r, "A.D.", 4) || take_word(r, "AD", 2);
    case 'z': return take_offset(r, count);
    case 'K': return take_zone(r);
    default: return take_fraction(r, field);
    }
}

static bool take_all(Reading *r, TimeTokens tokens) {
    for (TimeToken token; time_tokens_next(&tokens, &token);) {
        bool bare = token.kind == TIME_OTHER;
        if (bare && token.byte == '/') token.byte = r->culture->date_separator;
        while (r->skips_blanks && str_take_byte(&r->text, ' ')) continue;
        if (r->skips_blanks && token.byte == ' ') continue;
        if (token.kind == TIME_FIELD) {
            TRY(take_field(r, token));
        } else if (bare && token.byte == 'Z') {
            TRY((take_word(r, "Z", 1) || take_word(r, "GMT", 3)) && set_part(r, OFFSET, 0));
        } else if (!str_take_byte(&r->text, token.byte)) {
            // Only ".F" may be left out.
            TRY(bare && token.byte == '.' && next_is(tokens.rest, 'F'));
            TRY(time_tokens_next(&tokens, &token));
        }
    }
    return !tokens.invalid && !r->text.len;
}

static bool resolve_hour(const Reading *r, int *hour) {
    *hour = r->parts[HOUR];
    if (!r->twelve_hours) return !r->seen[PM] || r->parts[PM] == (*hour >= 12);
    if (*hour > 12) return false;
    *hour = *hour % 12 + 12 * r->parts[PM];
    return true;
}

bool pattern_parse_moment(Str text, Str pattern, const TimeReading *how, Moment *out) {
    Reading r = {.text = text,
                 .parts = {[MONTH] = 1, [DAY] = 1},
                 .skips_blanks = how->skips_blanks,
                 .culture = how->culture};
    TRY(text.len && pattern.len && take_all(&r, timestamp_tokens(pattern, &r.culture)));
    Civil now = r.seen[YEAR] ? (Civil){0} : civil_from_timestamp(how->now_us);
    bool dated = r.seen[YEAR] || r.seen[MONTH] || r.seen[DAY];
    Civil civil = {.year = r.seen[YEAR] ? r.parts[YEAR] : now.year,
                   .month = dated ? r.parts[MONTH] : now.month,
                   .day = dated ? r.parts[DAY] : now.day,
                   .minute = r.parts[MINUTE],
                   .second = r.parts[SECOND],
                   .microsecond = r.parts[TICKS] / 10};
    TRY(resolve_hour(&r, &civil.hour) && timestamp_from_civil(civil, &out->us));
    out->offset_minutes = r.parts[OFFSET];
    return !r.seen[WEEKDAY] ||
           set_part(&r, WEEKDAY, weekday_from_days(days_from_timestamp(out->us)));
}

bool pattern_parse_timespan(Str text, Str pattern, int64_t *us) {
    enum { MOST_DAY_DIGITS = 8, MOST_DAYS = 10675198 };
    if (pattern.len == 1) {
        return pattern.ptr[0] && strchr("ctTgG", pattern.ptr[0]) &&
               parse_succeeded(parse_timespan(text, us));
    }
    Reading r = {.text = text, .culture = EN_US};
    TimeTokens tokens = {.rest = pattern, .of_span = true};
    for (TimeToken token; time_tokens_next(&tokens, &token);) {
        if (token.kind != TIME_FIELD) {
            TRY(token.kind == TIME_LITERAL && str_take_byte(&r.text, token.byte));
        } else if (token.byte == 'd') {
            TRY(take_digits(&r, token.count, token.count > 1 ? token.count : MOST_DAY_DIGITS,
                            &r.parts[DAY]));
        } else {
            TRY((token.count <= 2 || tolower(token.byte) == 'f') && take_field(&r, token));
        }
    }
    const int *parts = r.parts;
    TRY(text.len && !tokens.invalid && !r.text.len && parts[DAY] <= MOST_DAYS);
    *us = parts[DAY] * DAY_US + parts[HOUR] * HOUR_US + parts[MINUTE] * MINUTE_US +
          parts[SECOND] * SECOND_US + parts[TICKS] / 10;
    return parts[HOUR] < 24 && parts[MINUTE] < 60 && parts[SECOND] < 60;
}
