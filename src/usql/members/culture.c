// CultureInfo and its parts, whose value is the culture's place in `cultures`. A culture is its own
// DateTimeFormatInfo and NumberFormatInfo.
#include <utf8proc.h>

#include "convert/pattern_token.h"
#include "usql/members/member.h"

static bool find_culture(Call *call) {
    EACH_ROW (row, call) {
        const Culture *culture = culture_find(call_text(call, 0, row));
        if (!culture) {
            diag_set(call->diag, E_UNSUPPORTED, NOWHERE, "tarn does not support the culture %s",
                     call_show(call, 0, row));
            diag_hint(call->diag, "It has the invariant culture, " CULTURE_NAMES ".");
            return false;
        }
        RESULT(call, int32_t)[row] = (int32_t)(culture - cultures);
    }
    return true;
}

#define FIND(name, ...) STATIC(CS_SELF, name, (__VA_ARGS__), .kernel = find_culture, .required = 1)
#define PART(result, name) PROPERTY(result, name, .kernel = same_bytes, .required = 1)

const Member culture_members[] = {
    CONSTANT(CS_SELF, "InvariantCulture", CULTURE_INVARIANT),
    CONSTANT(CS_SELF, "CurrentCulture", CULTURE_EN_US),
    CONSTANT(CS_SELF, "CurrentUICulture", CULTURE_EN_US),
    FIND(CONSTRUCTOR, CS_STRING),
    FIND(CONSTRUCTOR, CS_STRING, CS_BOOL),
    FIND("GetCultureInfo", CS_STRING),
    FIND("CreateSpecificCulture", CS_STRING),
    PROPERTY(CS_STRING, "Name", .kernel = to_string, .required = 1),
    PART(CS_SELF, "DateTimeFormat"),
    PART(CS_SELF, "NumberFormat"),
    PART(CS_TEXT_INFO, "TextInfo"),
    PART(CS_CALENDAR, "Calendar"),
    {0},
};

const Member thread_members[] = {
    CONSTANT(CS_SELF, "CurrentThread", CULTURE_EN_US),
    PART(CS_CULTURE, "CurrentCulture"),
    PART(CS_CULTURE, "CurrentUICulture"),
    {0},
};

// The variant is the letter of a standard format.
static bool standard_pattern(Call *call) {
    char letter = (char)call->function->variant;
    EACH_ROW (row, call) {
        const Culture *culture = culture_at(call->args, row);
        call_set_text(call, row, timestamp_tokens((Str){&letter, 1}, &culture).rest);
    }
    return true;
}

#define PATTERN(name, letter)                                                            \
    PROPERTY(CS_STRING, name "Pattern", .kernel = standard_pattern, .variant = (letter), \
             .required = 1)

// The variant is 1 for the short name.
static bool month_or_day_name(Call *call) {
    bool is_month = call_has(call, 1, TYPE_INT32), is_short = call->function->variant;
    EACH_ROW (row, call) {
        const Culture *c = culture_at(call->args, row);
        int32_t n = call_int(call, 1, row);
        if (n < is_month || n > (is_month ? 13 : 6))
            return THROW(call, E_BAD_ARGUMENT, "%d is out of range for %s", n,
                         call->function->name);
        const char *const *names = is_month ? (is_short ? c->short_months : c->months)
                                            : (is_short ? c->short_weekdays : c->weekdays);
        call_set_text(call, row, str_from(n == 13 ? "" : names[n - is_month]));
    }
    return true;
}

enum { FIRST_DAY, FIRST_FULL_WEEK, FIRST_FOUR_DAY_WEEK };

// The first day of the week, or with the variant 1 the rule for the year's first week.
static bool week_setting(Call *call) {
    EACH_ROW (row, call) {
        int first = culture_at(call->args, row)->first_weekday;
        RESULT(call, int32_t)[row] = call->function->variant && first ? FIRST_FOUR_DAY_WEEK : first;
    }
    return true;
}

#define NAME(name, parameter, is_short)                                                      \
    METHOD(CS_STRING, name, (parameter), .kernel = month_or_day_name, .variant = (is_short), \
           .required = 1)

const Member format_info_members[] = {
    CONSTANT(CS_SELF, "InvariantInfo", CULTURE_INVARIANT),
    CONSTANT(CS_SELF, "CurrentInfo", CULTURE_EN_US),
    PATTERN("ShortDate", 'd'),
    PATTERN("LongDate", 'D'),
    PATTERN("ShortTime", 't'),
    PATTERN("LongTime", 'T'),
    PATTERN("FullDateTime", 'F'),
    PATTERN("MonthDay", 'M'),
    PATTERN("YearMonth", 'Y'),
    PATTERN("RFC1123", 'R'),
    PATTERN("SortableDateTime", 's'),
    PATTERN("UniversalSortableDateTime", 'u'),
    NAME("GetMonthName", CS_INT, false),
    NAME("GetAbbreviatedMonthName", CS_INT, true),
    NAME("GetDayName", CS_DAY_OF_WEEK, false),
    NAME("GetAbbreviatedDayName", CS_DAY_OF_WEEK, true),
    PROPERTY(CS_DAY_OF_WEEK, "FirstDayOfWeek", .kernel = week_setting, .required = 1),
    PROPERTY(CS_WEEK_RULE, "CalendarWeekRule", .kernel = week_setting, .variant = 1, .required = 1),
    {0},
};

// Days before the first week belong to the last year's last, but none belongs to the next year.
static int32_t week_of(int32_t days, int year, int rule, int first_weekday) {
    int32_t new_year = year ? days_from_civil(year, 1, 1) : days_from_civil(1, 1, 1) - 366;
    int into_week = (weekday_from_days(new_year) - first_weekday + 7) % 7;
    int most_missing = rule == FIRST_DAY ? 6 : rule == FIRST_FULL_WEEK ? 0 : 3;
    int32_t start = new_year - into_week + (into_week > most_missing ? 7 : 0);
    return days < start ? week_of(days, year - 1, rule, first_weekday) : (days - start) / 7 + 1;
}

static bool week_of_year(Call *call) {
    EACH_ROW (row, call) {
        int64_t us = ARG(call, 1, int64_t)[row];
        int rule = call_int(call, 2, row), weekday = call_int(call, 3, row);
        if (rule < 0 || rule > FIRST_FOUR_DAY_WEEK || weekday < 0 || weekday > 6)
            return THROW(call, E_BAD_ARGUMENT, "GetWeekOfYear got a rule or a day out of range");
        RESULT(call, int32_t)
        [row] = week_of(days_from_timestamp(us), civil_from_timestamp(us).year, rule, weekday);
    }
    return true;
}

const Member calendar_members[] = {
    STATIC(CS_SELF, CONSTRUCTOR, (), ),
    METHOD(CS_INT, "GetWeekOfYear", (CS_DATETIME, CS_WEEK_RULE, CS_DAY_OF_WEEK),
           .kernel = week_of_year, .required = 1),
    {0},
};

static bool is_letter(utf8proc_category_t category) {
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
}

static inline utf8proc_category_t category_of(int32_t point) {
    if (point >= 'a' && point <= 'z') return UTF8PROC_CATEGORY_LL;
    if (point >= 'A' && point <= 'Z') return UTF8PROC_CATEGORY_LU;
    if (point >= '0' && point <= '9') return UTF8PROC_CATEGORY_ND;
    return point == ' ' ? UTF8PROC_CATEGORY_ZS : utf8proc_category(point);
}

// Adds the small ASCII letters that `*text` starts with, and tells whether there were any.
static inline bool copy_small_letters(Builder *out, Str *text) {
    size_t before = text->len;
    for (size_t count = 8; count == 8 && text->len >= 8;) {
        uint64_t word = load_64(text->ptr), low = word & 0x7F7F7F7F7F7F7F7F;
        uint64_t others =
            ~((low ^ ascii_map_word(low, CASE_UPPER)) << 2 & ~word) & 0x8080808080808080;
        count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
        memcpy(builder_reserve(out, sizeof word), &word, sizeof word);
        out->len += count;
        *text = str_slice(*text, count, text->len);
    }
    return text->len < before;
}

// Digits, marks and apostrophes go on with a word.
static inline Str take_word(Str *text, bool *has_lower_case) {
    Str word = *text;
    for (Str rest = *text; rest.len; *text = rest) {
        int32_t point = utf8_take(&rest);
        utf8proc_category_t category = category_of(point);
        bool parts = category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_CF;
        if (parts && point != '\'') break;
        *has_lower_case |= category == UTF8PROC_CATEGORY_LL;
    }
    return str_slice(word, 0, word.len - text->len);
}

// A word in capitals stays as it is.
static bool title_case(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        for (Str rest = call_text(call, 1, row); rest.len;) {
            int32_t first = utf8_take(&rest);
            utf8proc_category_t category = category_of(first);
            builder_point(&text, unicode_map_case(first, CASE_UPPER));
            if (!is_letter(category)) continue;
            bool has_lower_case =
                copy_small_letters(&text, &rest) | (category == UTF8PROC_CATEGORY_LL);
            Str word = take_word(&rest, &has_lower_case);
            if (has_lower_case && word.len) {
                builder_map_case(&text, word, CASE_LOWER);
            } else {
                builder_add(&text, word);
            }
        }
        call_take_text(call, row, &text);
    }
    return true;
}

const Member text_info_members[] = {
    METHOD(CS_STRING, "ToTitleCase", (CS_STRING), .kernel = title_case, .required = NO_NULLS),
    {0},
};
