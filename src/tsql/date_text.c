#include "tsql/date_text.h"

#include <ctype.h>
#include <strings.h>

#include "convert/parse.h"
#include "convert/pattern.h"

typedef struct {
    int number, short_number;  // The second has a two-digit year, if the first is above 100.
    const char *order;         // Of the numbers in a date that is read.
    const char *pattern;       // .NET's, with Y for the year and F for the type's fraction.
} Style;

static const Style styles[] = {
    {100, 0, "mdy", "MMM dd yyyy hh:mmtt"},
    {101, 1, "mdy", "MM/dd/Y"},
    {102, 2, "ymd", "Y.MM.dd"},
    {103, 3, "dmy", "dd/MM/Y"},
    {104, 4, "dmy", "dd.MM.Y"},
    {105, 5, "dmy", "dd-MM-Y"},
    {106, 6, "dmy", "dd MMM Y"},
    {107, 7, "mdy", "MMM dd, Y"},
    {108, 8, "mdy", "HH:mm:ss"},
    {108, 24, "mdy", "HH:mm:ss"},
    {109, 9, "mdy", "MMM dd yyyy hh:mm:ssFtt"},
    {110, 10, "mdy", "MM-dd-Y"},
    {111, 11, "ymd", "Y/MM/dd"},
    {112, 12, "ymd", "YMMdd"},
    {113, 13, "dmy", "dd MMM yyyy HH:mm:ssF"},
    {114, 14, "mdy", "HH:mm:ssF"},
    {120, 20, "ymd", "yyyy-MM-dd HH:mm:ss"},
    {121, 21, "ymd", "yyyy-MM-dd HH:mm:ssF"},
    {121, 25, "ymd", "yyyy-MM-dd HH:mm:ssF"},
    {23, 23, "ymd", "yyyy-MM-dd"},
    {126, 126, "ymd", "yyyy-MM-ddTHH:mm:ssF"},
    {127, 127, "ymd", "yyyy-MM-ddTHH:mm:ssF"},
};

static const Style *find_style(int number) {
    for (const Style *style = styles; style < styles + COUNT_OF(styles); style++) {
        if (style->number == number || style->short_number == number) return style;
    }
    return NULL;
}

bool tsql_is_date_style(int style) { return find_style(style); }

static void add_fraction(Builder *pattern, const Style *style, const Value *value) {
    int digits = tsql_fraction_digits(value->type);
    if (!digits || (style->number >= 126 && value->integer % SECOND_US == 0)) return;
    bool colon = tsql_is_datetime(value->type) && style->number < 120;
    builder_format(pattern, "%c%.*s", colon ? ':' : '.', digits, "fffffff");
}

// A date is written without the style's time.
static Str make_pattern(Arena *arena, const Style *style, bool short_year, const Value *value) {
    Str source = str_from(style->pattern);
    size_t hour = strcspn(style->pattern, "hH");
    if (value->type.kind == TYPE_DATE && hour < source.len) source.len = hour ? hour - 1 : 8;
    Builder pattern = {.arena = arena};
    for (size_t i = 0; i < source.len; i++) {
        if (source.ptr[i] == 'Y') {
            builder_add(&pattern, short_year ? STR("yy") : STR("yyyy"));
        } else if (source.ptr[i] == 'F') {
            add_fraction(&pattern, style, value);
        } else {
            builder_char(&pattern, source.ptr[i]);
        }
    }
    return builder_str(&pattern);
}

void tsql_format_date(Builder *out, const Value *value, int number) {
    if (number == NO_STYLE) number = tsql_is_datetime(value->type) ? 100 : 121;
    const Style *style = find_style(number);
    Str pattern = make_pattern(out->arena, style, number < 100, value);
    size_t start = out->len;
    bool ok =
        pattern_format_timestamp(out, tsql_microseconds(value->type, value->integer), pattern);
    assert(ok);
    if (!strstr(style->pattern, "tt")) return;
    // The day and the hour, 8 apart, are padded with a blank: "Mar  9 2024  7:05AM".
    for (size_t i = start + strlen("Mar "), padded = 0; padded < 2 && i < out->len;
         i += 8, padded++) {
        if (out->ptr[i] == '0') out->ptr[i] = ' ';
    }
}

typedef struct {
    int value, digits;
} Number;

typedef struct {
    Str rest;
    Number numbers[3];  // Of the date.
    int number_count;
    bool has_time;
    Civil civil;  // The month is 0 unless it was named.
} Reading;

static int next_byte(const Reading *r) { return r->rest.len ? (uint8_t)r->rest.ptr[0] : 0; }
static void skip(Reading *r, size_t size) { r->rest = str_slice(r->rest, size, r->rest.len); }

static bool take_text(Reading *r, const char *text, size_t size) {
    TRY(r->rest.len >= size && !strncasecmp(r->rest.ptr, text, size));
    skip(r, size);
    return true;
}

static bool take_mark(Reading *r, char mark) { return take_text(r, &mark, 1); }

static bool take_number(Reading *r, int most_digits, Number *out) {
    for (*out = (Number){0}; isdigit(next_byte(r)); skip(r, 1)) {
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
    int digits = thousandths ? 3 : fraction.digits;
    r->civil.microsecond = (int)(fraction.value * power_of_ten(9 - digits) / 1000);
    return true;
}

// A type with no offset keeps the local time.
static bool skip_offset(Reading *r) {
    Number hours, minutes;
    if (take_mark(r, 'Z') || (!take_mark(r, '+') && !take_mark(r, '-'))) return true;
    return take_number(r, 2, &hours) && take_mark(r, ':') && take_number(r, 2, &minutes) &&
           hours.value <= 14 && minutes.value < 60;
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
    return skip_offset(r);
}

static bool time_follows(Reading ahead) {
    ahead.rest = trim_blanks(ahead.rest);
    return take_mark(&ahead, ':') || take_text(&ahead, "AM", 2) || take_text(&ahead, "PM", 2);
}

static bool take_month(Reading *r) {
    for (int i = 0; i < 12 && !r->civil.month; i++) {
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
        if (time_follows(*r)) return read_time(r, number);
        TRY(r->number_count < 3);
        r->numbers[r->number_count++] = number;
    }
    if (!next_byte(r) || !strchr("/-.,T", next_byte(r))) return true;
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

static bool arrange_date(Reading *r, const char *order) {
    enum { LAST_SHORT_YEAR = 49 };
    bool year_first = r->numbers[0].digits == 4;
    if (r->civil.month) {
        TRY(r->number_count == 2 || (r->number_count == 1 && year_first));
        order = r->number_count == 1 ? "y" : year_first ? "yd" : "dy";
    } else {
        if (year_first || r->number_count == 1) order = "ymd";
        TRY(r->number_count == 3 || (r->number_count == 1 && split_unseparated(r)));
    }
    for (int i = 0; order[i]; i++) {
        Number n = r->numbers[i];
        TRY(n.digits <= 2 || (order[i] == 'y' && n.digits == 4));
        if (order[i] == 'm') r->civil.month = n.value;
        if (order[i] == 'd') r->civil.day = n.value;
        if (order[i] != 'y') continue;
        r->civil.year = n.value + (n.digits == 4 ? 0 : n.value <= LAST_SHORT_YEAR ? 2000 : 1900);
    }
    return true;
}

bool tsql_parse_date(Str text, int style, int64_t *us) {
    Reading r = {.rest = trim_blanks(text), .civil = {.year = 1900, .day = 1}};
    for (; r.rest.len; r.rest = trim_blanks(r.rest)) TRY(read_part(&r));
    if (r.number_count || r.civil.month) {
        TRY(arrange_date(&r, style == NO_STYLE ? "mdy" : find_style(style)->order));
    } else {
        r.civil.month = 1;
    }
    return timestamp_from_civil(r.civil, us);
}

// A datetime counts 300ths of a second, which show as .000, .003 and .007.
static int64_t round_fraction(int64_t us, Type type) {
    if (tsql_is_datetime(type)) {
        int64_t ticks = (us * 300 + SECOND_US / 2) / SECOND_US;
        return (ticks * 1000 + 150) / 300 * 1000;
    }
    int64_t unit = (int64_t)power_of_ten(MAX(6 - tsql_fraction_digits(type), 0));
    return (us + unit / 2) / unit * unit;
}

bool tsql_fit_time(Int128 us, Type type, Int128 *out) {
    Int128 least = type_min(TYPE(TIMESTAMP)), most = type_max(TYPE(TIMESTAMP));
    TRY(us >= least && us <= most);
    int32_t days = days_from_timestamp((int64_t)us);
    if (type.kind == TYPE_DATE) {
        *out = days;
        return true;
    }
    *out = days * DAY_US + round_fraction((int64_t)us - days * DAY_US, type);
    if (tsql_is_datetime(type)) return *out <= most && days >= days_from_civil(1753, 1, 1);
    // A datetime2 does not round past its last day.
    if (*out > most) *out -= power_of_ten(6 - tsql_fraction_digits(type));
    return true;
}
