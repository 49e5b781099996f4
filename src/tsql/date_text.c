#include "tsql/date_text.h"

#include "convert/digits.h"
#include "convert/format.h"

// In the patterns, Y is the year, M the month, N its name, D the day, H, I and S the time, F the
// type's fraction and P the half of the day. d is the day and h the hour of 12, padded with a
// blank.
typedef struct {
    const char *order;  // Of the numbers in a date that is read.
    const char *date, *time;
    bool short_year, has_offset;
} Style;

#define BOTH_YEARS(number, order, date)              \
    [number] = {order "2", date, NULL, true, false}, \
    [100 + (number)] = {order "4", date, NULL, false, false}
#define TWICE(first, second, order, date, time, offset) \
    [first] = {order, date, time, false, offset}, [second] = {order, date, time, false, offset}

enum { STYLE_ISO = 126, STYLE_ISO_UTC = 127 };

static const Style styles[] = {
    TWICE(0, 100, "mdy", "N d Y", "h:IP", true),
    BOTH_YEARS(1, "mdy", "M/D/Y"),
    BOTH_YEARS(2, "ymd", "Y.M.D"),
    BOTH_YEARS(3, "dmy", "D/M/Y"),
    BOTH_YEARS(4, "dmy", "D.M.Y"),
    BOTH_YEARS(5, "dmy", "D-M-Y"),
    BOTH_YEARS(6, "dmy", "D N Y"),
    BOTH_YEARS(7, "mdy", "N D, Y"),
    TWICE(8, 108, "mdy", NULL, "H:I:S", false),
    TWICE(9, 109, "mdy", "N d Y", "h:I:SFP", true),
    BOTH_YEARS(10, "mdy", "M-D-Y"),
    BOTH_YEARS(11, "ymd", "Y/M/D"),
    BOTH_YEARS(12, "ymd", "YMD"),
    TWICE(13, 113, "dmy", "D N Y", "H:I:SF", true),
    TWICE(14, 114, "mdy", NULL, "H:I:SF", false),
    TWICE(20, 120, "ymd", "Y-M-D", "H:I:S", true),
    TWICE(21, 121, "ymd", "Y-M-D", "H:I:SF", true),
    [22] = {"mdy", "M/D/Y", "h:I:S P", true, true},
    [23] = {"ymd", "Y-M-D", NULL, false, false},
    [24] = {"mdy", NULL, "H:I:S", false, false},
    [25] = {"ymd", "Y-M-D", "H:I:SF", false, true},
    TWICE(STYLE_ISO, STYLE_ISO_UTC, "ymd", "Y-M-D", "H:I:SF", true),
};

static const char *const orders[] = {"mdy", "dmy", "ymd", "ydm", "myd", "dym"};

bool tsql_is_date_style(int style) {
    if (style < 0) return style > NO_STYLE - (int)COUNT_OF(orders);
    return style < (int)COUNT_OF(styles) && styles[style].order;
}

int tsql_order_style(const char *order) {
    int place = COUNT_OF(orders) - 1;
    while (place && strcmp(orders[place], order) != 0) place--;
    return NO_STYLE - place;
}

const char *tsql_style_order(int style) {
    return style < 0 ? orders[NO_STYLE - style] : styles[style].order;
}

typedef struct {
    int style;
    Type type;
    Civil civil;
} Writing;

static inline char *write_pair(char *out, unsigned n, char padding) {
    out[0] = n < 10 && padding != '0' ? padding : (char)('0' + n / 10);
    out[1] = (char)('0' + n % 10);
    return out + 2;
}

static char *write_fraction(char *out, const Writing *w) {
    bool legacy = tsql_is_datetime(w->type);
    int digits = legacy ? 3 : tsql_fraction_digits(w->type), rest = w->civil.microsecond;
    if (!digits || (w->style >= STYLE_ISO && !rest)) return out;
    *out++ = legacy && w->style % 100 < 20 ? ':' : '.';
    digits_padded(out, 100 * (uint32_t)rest);
    return out + digits;
}

SPECIALIZED char *write_field(char *out, char field, const Writing *w) {
    const Civil *c = &w->civil;
    switch (field) {
    case 'Y':
        if (!styles[w->style].short_year) out = write_pair(out, c->year / 100, '0');
        return write_pair(out, c->year % 100, '0');
    case 'M': return write_pair(out, c->month, '0');
    case 'N': return mempcpy(out, month_names[c->month - 1], 3);
    case 'D': return write_pair(out, c->day, '0');
    case 'd': return write_pair(out, c->day, ' ');
    case 'H': return write_pair(out, c->hour, '0');
    case 'h': return write_pair(out, (c->hour + 11) % 12 + 1, ' ');
    case 'I': return write_pair(out, c->minute, '0');
    case 'S': return write_pair(out, c->second, '0');
    case 'F': return write_fraction(out, w);
    case 'P': return stpcpy(out, c->hour < 12 ? "AM" : "PM");
    default: *out = field; return out + 1;
    }
}

static char *write_pattern(char *out, const char *pattern, const Writing *w) {
    while (*pattern) out = write_field(out, *pattern++, w);
    return out;
}

// A date is written without the style's time, and a time without its date, if that leaves anything.
void tsql_format_date(Builder *out, const Value *value, int number) {
    if (number < 0 && value->type.kind == TYPE_DATE) {
        char *start = builder_reserve(out, FORMAT_BYTES);
        out->len += (size_t)(format_date(start, (int32_t)value->integer) - start);
        return;
    }
    if (number < 0) number = tsql_is_datetime(value->type) ? 100 : 121;
    const Style *style = &styles[number];
    Moment moment = tsql_moment(value);
    Writing w = {number, value->type,
                 civil_from_timestamp(number == STYLE_ISO_UTC ? moment_utc(moment) : moment.us)};
    bool has_date = style->date && (!tsql_is_time(w.type) || !style->time);
    bool has_time = style->time && (w.type.kind != TYPE_DATE || !style->date);
    char *start = builder_reserve(out, FORMAT_BYTES), *end = start;
    if (has_date) end = write_pattern(end, style->date, &w);
    if (has_date && has_time) *end++ = number >= STYLE_ISO ? 'T' : ' ';
    if (has_time) end = write_pattern(end, style->time, &w);
    if (*start == ' ') memmove(start, start + 1, (size_t)(--end - start));
    if (tsql_is_offset(w.type) && number == STYLE_ISO_UTC) {
        *end++ = 'Z';
    } else if (tsql_is_offset(w.type) && style->has_offset) {
        if (number != STYLE_ISO) *end++ = ' ';
        end = tsql_format_offset(end, moment.offset_minutes);
    }
    out->len += (size_t)(end - start);
}
