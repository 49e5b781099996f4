// DateTime.Parse and TimeSpan.Parse. The first's text is a date, a time and a zone, whose parts are
// told apart by their shapes: a number before ':', AM or PM starts the time, and one of 3 or 4
// digits is a year.

#include "convert/calendar.h"
#include "convert/parse.h"

typedef struct {
    int value, digits;
} Number;

typedef struct {
    const char *at, *end;
    const Culture *culture;
    const int64_t *now_us;  // Null if the text must have its year.
    Number date[3];
    int date_count;
    int named_month, named_weekday;  // From 1; 0 if absent.
    bool has_time, has_zone, rounded;
    int hour, minute, second;
    int64_t fraction_us, offset_us;
} Reading;

static char peek(const Reading *r) { return r->at < r->end ? *r->at : '\0'; }
static bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

static bool take(Reading *r, char c) {
    TRY(peek(r) == c);
    r->at++;
    return true;
}

static void skip_blanks(Reading *r) {
    while (is_blank_byte(peek(r))) r->at++;
}

// Takes the first `size` letters of `word`, in any case, if no other letter follows them.
static inline bool take_letters(Reading *r, const char *word, size_t size) {
    TRY((size_t)(r->end - r->at) >= size);
    for (size_t i = 0; i < size; i++) TRY((r->at[i] | 0x20) == (word[i] | 0x20));
    TRY(r->at + size == r->end || !is_letter(r->at[size]));
    r->at += size;
    return true;
}

static inline bool take_word(Reading *r, const char *word) {
    return take_letters(r, word, strlen(word));
}

static bool take_name(Reading *r, const char *const *names, const char *const *short_names,
                      int count, int *number) {
    for (int i = 0; i < count && !*number; i++) {
        if (!take_word(r, names[i]) && !take_word(r, short_names[i])) continue;
        *number = i + 1;
        return true;
    }
    return false;
}

static inline bool take_number(Reading *r, int most_digits, Number *out) {
    Number n = {0};
    const char *at = r->at;
    for (; at < r->end && is_digit_byte(*at); at++) {
        TRY(++n.digits <= most_digits);
        n.value = n.value * 10 + (*at - '0');
    }
    r->at = at;
    *out = n;
    return n.digits > 0;
}

// .NET rounds to seven places, of which six are kept.
static void read_fraction(Reading *r) {
    int64_t eight_places = 0;
    int places = 0;
    for (; is_digit_byte(peek(r)); r->at++, places = MIN(places + 1, 8)) {
        if (places < 8) eight_places = eight_places * 10 + (*r->at - '0');
        r->rounded |= places >= 6 && *r->at != '0';
    }
    r->fraction_us = (eight_places * (int64_t)power_of_ten(8 - places) + 5) / 100;
}

// offset = sign (hours [":" minutes] | hhmm)
static bool read_offset(Reading *r) {
    int sign = *r->at++ == '-' ? -1 : 1;
    Number hours, minutes = {0};
    TRY(!r->has_zone && take_number(r, 4, &hours));
    if (hours.digits > 2) {
        minutes.value = hours.value % 100;
        hours.value /= 100;
    } else if (take(r, ':')) {
        TRY(take_number(r, 2, &minutes));
    }
    r->has_zone = true;
    r->offset_us = sign * (hours.value * HOUR_US + minutes.value * MINUTE_US);
    return minutes.value < 60 && hours.value * 60 + minutes.value <= 14 * 60;
}

static bool read_after_colon(Reading *r, Number *out) {
    skip_blanks(r);
    if (!take(r, ':')) return true;
    skip_blanks(r);
    return take_number(r, 2, out);
}

// time = hour [":" minute [":" second ["." fraction]]] ["AM" | "PM"] [offset], after the hour
static bool read_time(Reading *r, Number hour) {
    Number minute = {0}, second = {0};
    TRY(!r->has_time && hour.digits <= 2);
    TRY(read_after_colon(r, &minute) && read_after_colon(r, &second));
    if (second.digits && take(r, '.')) read_fraction(r);
    skip_blanks(r);
    if (take_word(r, "AM")) {
        TRY(hour.value <= 12);
        hour.value %= 12;
    } else if (take_word(r, "PM") && hour.value < 12) {
        hour.value += 12;
    }
    r->has_time = true;
    r->hour = hour.value;
    r->minute = minute.value;
    r->second = second.value;
    skip_blanks(r);
    return (peek(r) != '+' && peek(r) != '-') || read_offset(r);
}

static bool time_follows(const Reading *r) {
    Reading ahead = {.at = r->at, .end = r->end};
    skip_blanks(&ahead);
    return peek(&ahead) == ':' || take_word(&ahead, "AM") || take_word(&ahead, "PM");
}

// One mark may join a part of the date to the next.
static bool skip_date_mark(Reading *r) {
    skip_blanks(r);
    if (!take(r, '/') && !take(r, '-') && !take(r, '.')) return true;
    skip_blanks(r);
    return is_digit_byte(peek(r)) || is_letter(peek(r));
}

static bool read_number(Reading *r) {
    Number number;
    TRY(take_number(r, 4, &number));
    if (time_follows(r)) return read_time(r, number);
    TRY(r->date_count < 3);
    r->date[r->date_count++] = number;
    if (r->date_count + !!r->named_month < 3) return skip_date_mark(r);
    take(r, '.');
    skip_blanks(r);
    return (peek(r) != '+' && peek(r) != '-') || read_offset(r);
}

static bool read_part(Reading *r) {
    if (is_digit_byte(peek(r))) return read_number(r);
    if (take(r, ',')) return true;
    if (r->date_count && take_word(r, "T")) {
        Number hour;
        return take_number(r, 2, &hour) && peek(r) == ':' && read_time(r, hour);
    }
    if (!r->has_zone && (take_word(r, "Z") || take_word(r, "GMT"))) return r->has_zone = true;
    const Culture *c = r->culture;
    if (take_name(r, c->months, c->short_months, 12, &r->named_month) ||
        take_name(r, EN_US->months, EN_US->short_months, 12, &r->named_month)) {
        return skip_date_mark(r);
    }
    return take_name(r, c->weekdays, c->short_weekdays, 7, &r->named_weekday) ||
           take_name(r, EN_US->weekdays, EN_US->short_weekdays, 7, &r->named_weekday);
}

static bool is_year(Number n) { return n.digits > 2; }

// A time alone is today's, and a month and a day are this year's.
static bool complete_date(const Reading *r, int parts, Civil *civil) {
    TRY(r->now_us && (parts || r->has_time));
    Civil now = civil_from_timestamp(*r->now_us);
    bool swaps = r->culture->day_first;
    civil->year = now.year;
    civil->month = !parts ? now.month : r->named_month ? r->named_month : r->date[swaps].value;
    civil->day = !parts ? now.day : r->date[!r->named_month && !swaps].value;
    return true;
}

// The year comes first if it looks like one, and else last.
static bool arrange_date(const Reading *r, Civil *civil) {
    int parts = r->date_count + !!r->named_month;
    TRY(parts != 1 && parts <= 3);
    bool year_first = is_year(r->date[0]) || (r->named_month && r->date[0].value > 31);
    Number year = r->date[year_first || !parts ? 0 : r->date_count - 1];
    const Number *rest = r->date + year_first;
    if (parts < 3 && !is_year(year)) return complete_date(r, parts, civil);
    for (int i = 0; i < r->date_count - 1; i++) TRY(!is_year(rest[i]));
    civil->year = is_year(year) ? year.value : year.value + (year.value < 30 ? 2000 : 1900);
    bool swaps = r->culture->day_first && r->date_count == 3 && !year_first;
    civil->month = r->named_month ? r->named_month : rest[swaps].value;
    civil->day = parts == 3 ? rest[!r->named_month && !swaps].value : 1;
    return true;
}

static ParseResult read_moment(Reading *r, Moment *out) {
    for (skip_blanks(r); r->at < r->end; skip_blanks(r)) {
        if (!read_part(r)) return PARSE_INVALID;
    }
    Civil civil = {.hour = r->hour, .minute = r->minute, .second = r->second};
    if (!arrange_date(r, &civil) || !timestamp_from_civil(civil, &out->us)) return PARSE_INVALID;
    if (r->named_weekday && r->named_weekday - 1 != weekday_from_days(days_from_timestamp(out->us)))
        return PARSE_INVALID;
    out->us += r->fraction_us;
    out->offset_minutes = (int)(r->offset_us / MINUTE_US);
    int64_t utc = moment_utc(*out);
    if (utc < FIRST_TIMESTAMP_US || utc > LAST_TIMESTAMP_US) return PARSE_OVERFLOW;
    return r->rounded ? PARSE_ROUNDED : PARSE_OK;
}

ParseResult parse_timestamp(Str text, int64_t *us) {
    if (!text.len) return PARSE_INVALID;
    Moment moment = {0};
    Reading r = {.at = text.ptr, .end = text.ptr + text.len, .culture = EN_US};
    ParseResult result = read_moment(&r, &moment);
    *us = moment_utc(moment);
    return result;
}

ParseResult parse_moment(Str text, const TimeReading *how, Moment *out) {
    if (!text.len) return PARSE_INVALID;
    Reading r = {.at = text.ptr, .end = text.ptr + text.len, how->culture, &how->now_us};
    return read_moment(&r, out);
}

// span = ["-"] (days | [days ("." | ":")] hours ":" minutes [":" seconds ["." fraction]])
ParseResult parse_timespan(Str text, int64_t *us) {
    enum { MOST_DIGITS = 9, MOST_DAYS = 10675199 };
    text = trim_blanks(text);
    if (!text.len) return PARSE_INVALID;
    Reading r = {.at = text.ptr, .end = text.ptr + text.len};
    bool negative = take(&r, '-');
    Number n[5] = {0}, *days = n + 1;
    if (!take_number(&r, MOST_DIGITS, days)) return PARSE_INVALID;
    int count = 1;
    bool dotted = peek(&r) == '.';
    for (; count < 4 && take(&r, dotted && count == 1 ? '.' : ':'); count++) {
        if (!take_number(&r, MOST_DIGITS, &days[count])) return PARSE_INVALID;
    }
    const char *point = r.at;
    if (count >= 3 + dotted && take(&r, '.')) read_fraction(&r);
    if (r.at < r.end || (dotted && count < 3) || r.at == point + 1) return PARSE_INVALID;
    // Three numbers start with days only if the first is too large for hours.
    if (!dotted && (count == 2 || (count == 3 && (days->value < 24 || r.at > point)))) days = n;
    if (days->value > MOST_DAYS || days[1].value > 23 || days[2].value > 59 || days[3].value > 59 ||
        r.at - point > 8) {
        return PARSE_OVERFLOW;
    }
    *us = days->value * DAY_US + days[1].value * HOUR_US + days[2].value * MINUTE_US +
          days[3].value * SECOND_US + r.fraction_us;
    if (*us > MOST_TIMESPAN_US) return PARSE_OVERFLOW;
    if (negative) *us = -*us;
    return PARSE_OK;
}
