// Dates and times from text, in every spelling that T-SQL takes.
#include <ctype.h>
#include <stdlib.h>

#include "convert/ascii_set.h"
#include "convert/parse.h"
#include "convert/tsql_time.h"
#include "convert/unicode.h"

typedef struct {
    int value, digits;
} Number;

typedef struct {
    Str rest;
    Number numbers[3];  // Of the date.
    int number_count, mark_count;
    bool has_time, has_offset;
    bool iso;  // A "T" came before the time.
    int fraction_digits, offset_minutes;
    Civil civil;  // The month is 0 unless it was named.
} Reading;

static int next_byte(const Reading *r) { return r->rest.len ? (uint8_t)r->rest.ptr[0] : 0; }
static void skip(Reading *r, size_t size) { r->rest = str_slice(r->rest, size, r->rest.len); }

static inline bool take_text(Reading *r, const char *text, size_t size) {
    TRY(r->rest.len >= size);
    for (size_t i = 0; i < size; i++)
        TRY(ascii_map_case(r->rest.ptr[i], CASE_LOWER) == ascii_map_case(text[i], CASE_LOWER));
    skip(r, size);
    return true;
}

static bool take_mark(Reading *r, char mark) { return take_text(r, &mark, 1); }

static bool take_number(Reading *r, int most_digits, Number *out) {
    for (*out = (Number){0}; is_digit_byte((char)next_byte(r)); skip(r, 1)) {
        TRY(++out->digits <= most_digits);
        out->value = out->value * 10 + next_byte(r) - '0';
    }
    return out->digits;
}

// After a colon the digits count thousandths. Digits past the microseconds are cut.
static bool read_fraction(Reading *r) {
    Number fraction;
    bool thousandths = take_mark(r, ':');
    if (!thousandths && !take_mark(r, '.')) return true;
    TRY(take_number(r, thousandths ? 3 : 9, &fraction));
    r->fraction_digits = thousandths ? 3 : fraction.digits;
    r->civil.microsecond = fraction.value * (int)power_of_ten(9 - r->fraction_digits) / 1000;
    return true;
}

// offset = [ "Z" | ( "+" | "-" ) hours ":" minutes ]
static bool read_offset(Reading *r) {
    Number hours, minutes;
    r->rest = trim_blanks(r->rest);
    int sign = take_mark(r, '-') ? -1 : take_mark(r, '+');
    if (!sign) {
        take_mark(r, 'Z');
        return true;
    }
    TRY(take_number(r, 2, &hours) && take_mark(r, ':') && take_number(r, 2, &minutes));
    r->has_offset = true;
    r->offset_minutes = sign * (hours.value * 60 + minutes.value);
    return minutes.value < 60 && abs(r->offset_minutes) <= MOST_OFFSET_MINUTES;
}

// time = hour [ ":" minute [ ":" second fraction ] ] [ "AM" | "PM" ] offset, after the hour
static bool read_time(Reading *r, Number hour) {
    Number minute = {0}, second = {0};
    TRY(!r->has_time && hour.digits <= 2);
    if (take_mark(r, ':')) TRY(take_number(r, 2, &minute));
    if (take_mark(r, ':')) TRY(take_number(r, 2, &second) && read_fraction(r));
    r->rest = trim_blanks(r->rest);
    if (take_text(r, "AM", 2)) {
        TRY(hour.value <= 12);
        hour.value %= 12;
    } else if (take_text(r, "PM", 2) && hour.value < 12) {
        hour.value += 12;
    }
    r->has_time = true;
    r->civil.hour = hour.value;
    r->civil.minute = minute.value;
    r->civil.second = second.value;
    return read_offset(r);
}

static inline bool time_follows(Str rest) {
    Reading ahead = {.rest = rest.len && is_blank_byte(rest.ptr[0]) ? trim_blanks(rest) : rest};
    return take_mark(&ahead, ':') || take_text(&ahead, "AM", 2) || take_text(&ahead, "PM", 2);
}

static bool take_month(Reading *r) {
    for (int i = 0; i < 12 && !r->civil.month && isalpha(next_byte(r)); i++) {
        if (take_text(r, month_names[i], strlen(month_names[i])) ||
            take_text(r, month_names[i], 3)) {
            r->civil.month = i + 1;
            return true;
        }
    }
    return false;
}

// One mark may follow a part of the date, if another part follows that.
static bool read_part(Reading *r) {
    if (!take_month(r)) {
        Number number;
        TRY(take_number(r, 8, &number));
        if (time_follows(r->rest)) return read_time(r, number);
        TRY(r->number_count < 3);
        r->numbers[r->number_count++] = number;
    }
    if (!ascii_set_has(ascii_set("/-.,T"), (char)next_byte(r))) return true;
    r->mark_count++;
    r->iso = next_byte(r) == 'T';
    skip(r, 1);
    return r->rest.len;
}

// yyyy, yymmdd and yyyymmdd
static bool split_unseparated(Reading *r) {
    Number all = r->numbers[0];
    TRY(all.digits == 4 || all.digits == 6 || all.digits == 8);
    if (all.digits == 4) all = (Number){all.value * 10000 + 101, 8};
    r->numbers[0] = (Number){all.value / 10000, all.digits - 4};
    r->numbers[1] = (Number){all.value / 100 % 100, 2};
    r->numbers[2] = (Number){all.value % 100, 2};
    r->number_count = 3;
    return true;
}

static bool day_leads(const char *order) { return order[order[0] == 'y'] == 'd'; }

static bool arrange_date(Reading *r, const char *order, bool strict) {
    enum { LAST_SHORT_YEAR = 49 };
    bool year_first = r->numbers[0].digits == 4;
    if (strlen(order) > 3 && r->number_count == 3 && !year_first) {
        TRY((r->numbers[2].digits == 4) == (order[3] == '4'));
    }
    if (r->civil.month) {
        TRY(r->number_count == 2 || (r->number_count == 1 && year_first));
        order = r->number_count == 1 ? "y" : year_first ? "yd" : "dy";
    } else {
        if (year_first || r->number_count == 1) {
            order = strict && r->number_count == 3 && !r->iso && day_leads(order) ? "ydm" : "ymd";
        } else if (r->numbers[2].digits == 4) {
            order = day_leads(order) ? "dmy" : "mdy";
        }
        TRY((r->number_count == 3 && r->mark_count >= 2) ||
            (r->number_count == 1 && split_unseparated(r)));
    }
    for (int i = 0; isalpha(order[i]); i++) {
        Number n = r->numbers[i];
        TRY(n.digits <= 2 || (order[i] == 'y' && n.digits == 4));
        if (order[i] == 'm') r->civil.month = n.value;
        if (order[i] == 'd') r->civil.day = n.value;
        if (order[i] != 'y') continue;
        r->civil.year = n.value + (n.digits == 4 ? 0 : n.value <= LAST_SHORT_YEAR ? 2000 : 1900);
    }
    return true;
}

// Whether `text` starts like `shape`, in which 0 stands for any digit.
static inline bool has_shape(const char *text, const char *shape) {
    bool fits = true;
    for (size_t i = 0; i < strlen(shape); i++) {
        fits &= shape[i] == '0' ? is_digit_byte(text[i]) : text[i] == shape[i];
    }
    return fits;
}

static inline int pair_at(const char *text) { return (text[0] - '0') * 10 + text[1] - '0'; }

// The usual yyyy-MM-dd[ HH:mm:ss[.fffffff]], without a search.
static bool read_plain(Reading *r) {
    const char *text = r->rest.ptr;
    enum { DATE = sizeof "yyyy-MM-dd" - 1, TIME = DATE + sizeof " HH:mm:ss" - 1 };
    TRY((r->rest.len == DATE || r->rest.len >= TIME) && has_shape(text, "0000-00-00"));
    r->civil = (Civil){.year = pair_at(text) * 100 + pair_at(text + 2),
                       .month = pair_at(text + 5),
                       .day = pair_at(text + 8)};
    if (r->rest.len == DATE) return true;
    TRY((text[DATE] == ' ' || text[DATE] == 'T') && has_shape(text + DATE + 1, "00:00:00"));
    r->civil.hour = pair_at(text + DATE + 1);
    r->civil.minute = pair_at(text + DATE + 4);
    r->civil.second = pair_at(text + DATE + 7);
    skip(r, TIME);
    return !r->rest.len || (read_fraction(r) && !r->rest.len);
}

static bool read_any(Reading *r, Str text, const char *order, bool strict) {
    *r = (Reading){.rest = text};
    if (!(strict && day_leads(order)) && read_plain(r)) return true;
    *r = (Reading){.rest = trim_blanks(text), .civil = {.year = 1900, .day = 1}};
    for (; r->rest.len; r->rest = trim_blanks(r->rest)) TRY(read_part(r));
    if (r->number_count || r->civil.month) return arrange_date(r, order, strict);
    r->civil.month = 1;
    return true;
}

ErrorCode tsql_parse_moment(Str text, const char *order, bool strict, Moment *out) {
    Reading r;
    if (!read_any(&r, text, order, strict)) return E_BAD_DATE;
    if (strict && (r.fraction_digits > 3 || r.has_offset)) return E_BAD_DATE;
    out->offset_minutes = r.offset_minutes;
    if (timestamp_from_civil(r.civil, &out->us)) return E_NONE;
    return strict ? E_DATE_RANGE : E_BAD_DATE;
}
