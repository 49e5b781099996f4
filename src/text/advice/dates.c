#include "text/advice/dates.h"

#include <stdio.h>

#include "convert/parse.h"
#include "text/advice/options.h"

enum { MONTHS = 12, MOST_DAYS = 31, LONGEST_TIME = 24 };

typedef struct {
    int value, digits;
} Number;

typedef struct {
    Number first, second, year;
    char mark;
    Str time;  // With the blank before it.
} LocalDate;

static Number take_number(Str *rest) {
    Number n = {0};
    for (; n.digits < 8 && rest->len && is_digit_byte(rest->ptr[0]); n.digits++) {
        n.value = 10 * n.value + rest->ptr[0] - '0';
        *rest = str_slice(*rest, 1, rest->len);
    }
    return n;
}

static bool read_local_date(Str text, LocalDate *d) {
    text = trim_blanks(text);
    d->first = take_number(&text);
    TRY(d->first.digits && d->first.digits <= 2 && text.len);
    d->mark = text.ptr[0];
    TRY((d->mark == '/' || d->mark == '.' || d->mark == '-') && str_take_byte(&text, d->mark));
    d->second = take_number(&text);
    TRY(d->second.digits && d->second.digits <= 2 && str_take_byte(&text, d->mark));
    d->year = take_number(&text);
    d->time = text;
    int least = MIN(d->first.value, d->second.value), most = MAX(d->first.value, d->second.value);
    return (d->year.digits == 2 || d->year.digits == 4) && least && least <= MONTHS &&
           most <= MOST_DAYS && text.len <= LONGEST_TIME && (!text.len || text.ptr[0] == ' ');
}

bool is_local_date(Str text) { return read_local_date(text, &(LocalDate){0}); }

DateOrder date_order_of(Str text) {
    LocalDate d;
    if (!read_local_date(text, &d) || d.first.value == d.second.value) return DATE_OTHER;
    if (d.first.value > MONTHS) return DATE_DAY_FIRST;
    return d.second.value > MONTHS ? DATE_MONTH_FIRST : DATE_EITHER_WAY;
}

static bool is_padded(Number n) { return n.digits == 2 && n.value < 10; }

// One letter takes one digit or two.
static Shown pattern_of(const LocalDate *d, bool day_first) {
    int letters =
        is_padded(d->first) || is_padded(d->second) ? MIN(d->first.digits, d->second.digits) : 1;
    int colons = 0, places = 0;
    for (size_t i = 0; i < d->time.len; i++) colons += d->time.ptr[i] == ':';
    const char *point = memchr(d->time.ptr, '.', d->time.len);
    if (point)
        places = 1 + take_number(&(Str){point + 1, d->time.ptr + d->time.len - point - 1}).digits;
    bool has_half = str_ends_with_fold(d->time, STR("M"));
    const char *time = !colons ? "" : has_half ? " h:mm" : " H:mm";
    Shown pattern;
    snprintf(pattern.text, sizeof pattern.text, "%.*s%c%.*s%c%.*s%s%s%.*s%s", letters,
             day_first ? "dd" : "MM", d->mark, letters, day_first ? "MM" : "dd", d->mark,
             d->year.digits, "yyyy", time, colons > 1 ? ":ss" : "", places, ".fffffff",
             has_half ? " tt" : "");
    return pattern;
}

static void advise_parse_exact(const Column *column, const char *pattern, Diag *diag) {
    hint_add(diag,
             "Read the column as a string, and use DateTime.ParseExact([%.*s], \"%s\", null).",
             STR_ARG(column->name), pattern);
}

static void advise_local_date(const TextDialect *dialect, const Column *column, const LocalDate *d,
                              Diag *diag) {
    enum { US_STYLE = 1, BRITISH_STYLE = 3, WITH_CENTURY = 100 };
    bool day_first = d->second.value <= MONTHS;
    if (day_first)
        hint_add(diag, "The day %s come first.", d->first.value > MONTHS ? "seems to" : "may");
    switch (dialect->syntax) {
    case SYNTAX_EXTRACT: advise_parse_exact(column, pattern_of(d, day_first).text, diag); break;
    case SYNTAX_TABLE:
        hint_add(diag, "Use DATE_FORMAT = '%s'.", pattern_of(d, day_first).text);
        break;
    case SYNTAX_COPY: hint_add(diag, "Use DATEFORMAT = '%s'.", day_first ? "dmy" : "mdy"); break;
    case SYNTAX_ROWSET:
        hint_add(diag, "Read the column as text, and use CONVERT(%s, [%.*s], %d).",
                 d->time.len ? "datetime2" : "date", STR_ARG(column->name),
                 (day_first ? BRITISH_STYLE : US_STYLE) + (d->year.digits == 4 ? WITH_CENTURY : 0));
    }
}

// Spreadsheets count days from 1899-12-30. These are the years from 1927 to 2173.
static bool is_serial_date(Str text) {
    Number days = take_number(&text);
    if (str_take_byte(&text, '.')) {
        while (take_number(&text).digits) continue;
    }
    return days.digits == 5 && !text.len;
}

bool advise_date(const TextDialect *dialect, const Column *column, Str text, Diag *diag) {
    bool is_usql = dialect->syntax == SYNTAX_EXTRACT;
    LocalDate local;
    text = trim_blanks(text);
    if (read_local_date(text, &local)) {
        advise_local_date(dialect, column, &local, diag);
    } else if (is_serial_date(text)) {
        hint_add(diag,
                 is_usql ? "This looks like a spreadsheet's count of days. Read the column as a "
                           "double, and use new DateTime(1899, 12, 30).AddDays([%.*s])."
                         : "This looks like a spreadsheet's count of days. Read the column as "
                           "float, and use CAST([%.*s] - 2 AS datetime).",
                 STR_ARG(column->name));
    } else {
        TRY(is_usql && take_number(&text).digits == 8 && !text.len);
        advise_parse_exact(column, "yyyyMMdd", diag);
    }
    return true;
}
