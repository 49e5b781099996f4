#include "convert/tsql_time.h"

#include <stdlib.h>

#include "convert/format.h"

static const char stored_shape[] = "yyyy-MM-ddTHH:mm:ss.ffffffZ+HH:mm";

// The number that two digits make. The pairs of one word are found together.
static inline int pair_at(Str text, size_t word, int place) {
    uint64_t digits = load_64(text.ptr + word) & 0x0F0F0F0F0F0F0F0F;
    return (uint8_t)((digits * 10 + (digits >> 8)) >> 8 * place);
}

// Another engine may have written any text, which is then read as a cast would, or else as 0.
Moment tsql_stored_moment(Str s) {
    Moment moment = {0};
    if (s.len == strlen(stored_shape) && s.ptr[26] == 'Z') {
        enum { DATE = 0, CLOCK = 8, SECONDS = 17, OFFSET = 25 };
        int fraction = pair_at(s, SECONDS, 3) * 10000 + pair_at(s, SECONDS, 5) * 100 +
                       pair_at(s, OFFSET - 1, 0);
        Civil utc = {pair_at(s, DATE, 0) * 100 + pair_at(s, DATE, 2),
                     pair_at(s, DATE, 5),
                     pair_at(s, CLOCK, 0),
                     pair_at(s, CLOCK, 3),
                     pair_at(s, CLOCK, 6),
                     pair_at(s, SECONDS, 0),
                     fraction};
        int minutes = MIN(pair_at(s, OFFSET, 3) * 60 + pair_at(s, OFFSET, 6), MOST_OFFSET_MINUTES);
        moment.offset_minutes = s.ptr[27] == '-' ? -minutes : minutes;
        if (timestamp_from_civil(utc, &moment.us)) {
            moment.us += moment.offset_minutes * MINUTE_US;
            return moment;
        }
    }
    return tsql_parse_moment(s, "ymd", false, &moment) ? (Moment){.us = BASE_DATE_US} : moment;
}

Moment tsql_moment(const Value *value) {
    if (tsql_is_offset(value->type)) return tsql_stored_moment(value->text);
    int64_t n = (int64_t)value->integer;
    if (tsql_is_time(value->type)) return (Moment){.us = BASE_DATE_US + n % DAY_US};
    return (Moment){.us = value->type.kind == TYPE_DATE ? n * DAY_US : n};
}

static inline int64_t unit_us(Type type) {
    if (type.flavor == FLAVOR_SMALLDATETIME) return MINUTE_US;
    int spare_digits = 6 - tsql_fraction_digits(type);
    return spare_digits > 0 ? (int64_t)power_of_ten(spare_digits) : 1;
}

// A datetime counts 300ths of a second, which show as .000, .003 and .007.
SPECIALIZED int64_t round_time_of_day(int64_t us, Type type) {
    if (tsql_is_datetime(type)) {
        int64_t ticks = (us * 300 + SECOND_US / 2) / SECOND_US;
        us = (ticks * 1000 + 150) / 300 * 1000;
        if (type.flavor == FLAVOR_DATETIME) return us;
    }
    int64_t unit = unit_us(type);
    return unit == 1 ? us : (us + unit / 2) / unit * unit;
}

static inline int64_t new_year_us(int year) { return days_from_civil(year, 1, 1) * DAY_US; }

static bool in_calendar(Int128 us) { return us >= new_year_us(1) && us < new_year_us(10000); }

SPECIALIZED bool fit_time(Int128 us, Type type, Int128 *out) {
    enum { SMALLDATETIME_DAYS = 65536 };
    TRY(in_calendar(us));
    int32_t days = days_from_timestamp((int64_t)us);
    if (type.kind == TYPE_DATE) {
        *out = days;
        return true;
    }
    int64_t time_us = round_time_of_day((int64_t)us - days * DAY_US, type);
    *out = tsql_is_time(type) ? time_us % DAY_US : days * DAY_US + time_us;
    if (type.flavor == FLAVOR_SMALLDATETIME) {
        return *out >= BASE_DATE_US && *out < BASE_DATE_US + SMALLDATETIME_DAYS * DAY_US;
    }
    if (type.flavor == FLAVOR_DATETIME) return *out >= new_year_us(1753) && in_calendar(*out);
    // A datetime2 does not round past its last day.
    if (!in_calendar(*out)) *out -= unit_us(type);
    return true;
}

bool tsql_fit_time(Int128 us, Type type, Int128 *out) { return fit_time(us, type, out); }

SPECIALIZED bool fit_times(const int64_t *us, size_t rows, Type type, Vector out) {
    out.type = type;
    for (size_t row = 0; row < rows; row++) {
        if (vector_is_null(&out, row)) continue;
        Int128 fitted;
        TRY(fit_time(us[row], type, &fitted));
        vector_set_integer(&out, row, fitted);
    }
    return true;
}

bool tsql_fit_times(const int64_t *us, size_t rows, Vector *out) {
    Type type = out->type;
    if (type.kind == TYPE_DATE) return fit_times(us, rows, TYPE(DATE), *out);
    if (type.flavor == FLAVOR_DATETIME) return fit_times(us, rows, DATETIME, *out);
    if (type.flavor == FLAVOR_SMALLDATETIME) return fit_times(us, rows, SMALLDATETIME, *out);
    if (tsql_fraction_digits(type) < 6) return fit_times(us, rows, type, *out);
    if (tsql_is_time(type)) return fit_times(us, rows, tsql_time(6), *out);
    return fit_times(us, rows, TYPE(TIMESTAMP), *out);
}

bool tsql_from_moment(Moment moment, Type type, char *buffer, Value *out) {
    *out = (Value){.type = type};
    if (!tsql_is_offset(type)) return tsql_fit_time(moment.us, type, &out->integer);
    Int128 utc;
    TRY(in_calendar(moment.us));
    TRY(tsql_fit_time(moment_utc(moment), tsql_datetime2(tsql_fraction_digits(type)), &utc));
    char *end = format_timestamp(buffer, (int64_t)utc, 'T', 6);
    *end++ = 'Z';
    out->text = (Str){buffer, (size_t)(tsql_format_offset(end, moment.offset_minutes) - buffer)};
    return true;
}

char *tsql_format_offset(char *out, int minutes) {
    int hours = abs(minutes) / 60, rest = abs(minutes) % 60;
    char text[] = {minutes < 0 ? '-' : '+', (char)('0' + hours / 10), (char)('0' + hours % 10), ':',
                   (char)('0' + rest / 10), (char)('0' + rest % 10)};
    return mempcpy(out, text, sizeof text);
}

char *tsql_format_time(char *out, const Value *value, char separator) {
    if (value->type.kind == TYPE_DATE) return format_date(out, (int32_t)value->integer);
    Moment moment = tsql_moment(value);
    char *end = format_timestamp(out, moment.us, separator, -1);
    if (tsql_is_time(value->type)) {
        size_t date = strlen("yyyy-MM-dd ");
        memmove(out, out + date, (size_t)(end - out) - date);
        return end - date;
    }
    if (!tsql_is_offset(value->type)) return end;
    if (separator == ' ') *end++ = ' ';
    return tsql_format_offset(end, moment.offset_minutes);
}
