// DateTime and TimeSpan. Both count microseconds, the first of them from 1970.
#include <math.h>

#include "convert/calendar.h"
#include "convert/pattern.h"
#include "usql/classes.h"
#include "usql/kernels.h"

enum { TICKS_PER_US = 10, MILLISECOND_US = 1000 };
enum {
    SECOND_MS = 1000,
    MINUTE_MS = 60 * SECOND_MS,
    HOUR_MS = 60 * MINUTE_MS,
    DAY_MS = 24 * HOUR_MS
};

static int64_t time_at(const Call *call, size_t index, size_t row) {
    return ARG(call, index, int64_t)[row];
}

// Where ticks are counted from.
static int64_t origin_us(Type type) {
    return type.kind == TYPE_TIMESTAMP ? (int64_t)type_min(type) : 0;
}

static bool refuse_time(Call *call, size_t row) {
    Builder text = {.arena = call->arena};
    for (size_t i = 0; i < call->arg_count; i++) {
        builder_format(&text, "%s%s", i ? ", " : "", call_show(call, i, row));
    }
    bool constructs = str_is(STR(CONSTRUCTOR), call->function->name);
    const char *type = type_name(call->result.type);
    return THROW(call, E_OVERFLOW, "%s(%.*s) is out of range for %s",
                 constructs ? type : call->function->name, STR_ARG(builder_str(&text)), type);
}

static bool set_time(Call *call, size_t row, Int128 us) {
    Type type = call->result.type;
    bool fits = type.kind == TYPE_TIMESPAN ? us >= -MOST_TIMESPAN_US && us <= MOST_TIMESPAN_US
                                           : us >= type_min(type) && us <= type_max(type);
    RESULT(call, int64_t)[row] = (int64_t)us;
    return fits || refuse_time(call, row);
}

// The variant is the sign of the second argument.
static bool add(Call *call) {
    EACH_ROW (row, call) {
        TRY(set_time(call, row,
                     time_at(call, 0, row) + call->function->variant * time_at(call, 1, row)));
    }
    return true;
}

const Function time_add = {"Add", .kernel = add, .variant = 1};
const Function time_subtract = {"Subtract", .kernel = add, .variant = -1};

// AddDays, FromDays and their kin round to a millisecond. The variant is their unit in those.
static bool add_units(Call *call) {
    size_t last = call->arg_count - 1;
    EACH_ROW (row, call) {
        double ms = ARG(call, last, double)[row] * call->function->variant;
        if (!(fabs(ms) < 0x1p62)) return refuse_time(call, row);
        Int128 us = (Int128)(int64_t)(ms + copysign(0.5, ms)) * MILLISECOND_US;
        TRY(set_time(call, row, us + (last ? time_at(call, 0, row) : 0)));
    }
    return true;
}

static bool add_ticks(Call *call) {
    size_t last = call->arg_count - 1;
    bool adds = call_has(call, 0, TYPE_TIMESTAMP);
    EACH_ROW (row, call) {
        int64_t start = adds ? time_at(call, 0, row) : origin_us(call->result.type);
        int64_t ticks = time_at(call, adds ? last : 0, row);
        // A time loses its seventh digit, so one tick before midnight is still on the day before.
        bool borrows = call->result.type.kind == TYPE_TIMESTAMP && ticks % TICKS_PER_US < 0;
        TRY(set_time(call, row, start + ticks / TICKS_PER_US - borrows));
    }
    return true;
}

static bool add_months(Call *call) {
    EACH_ROW (row, call) {
        int64_t months = (int64_t)call_int(call, 1, row) * call->function->variant;
        if (!timestamp_add_months(time_at(call, 0, row), months, &RESULT(call, int64_t)[row])) {
            return refuse_time(call, row);
        }
    }
    return true;
}

static bool ticks(Call *call) {
    int64_t origin = origin_us(call->args[0].type);
    EACH_ROW (row, call)
        RESULT(call, int64_t)[row] = (time_at(call, 0, row) - origin) * TICKS_PER_US;
    return true;
}

// Whole units, less what makes up a larger one. The variant is the unit in milliseconds.
static bool clock_part(Call *call) {
    int unit_ms = call->function->variant;
    int64_t origin = origin_us(call->args[0].type), unit_us = (int64_t)unit_ms * MILLISECOND_US;
    int64_t cycle = unit_ms == DAY_MS    ? INT64_MAX
                    : unit_ms == HOUR_MS ? 24
                    : unit_ms == 1       ? SECOND_MS
                                         : 60;
    EACH_ROW (row, call)
        RESULT(call, int32_t)[row] = (int32_t)((time_at(call, 0, row) - origin) / unit_us % cycle);
    return true;
}

// .NET Framework multiplies by the reciprocal, which can differ from dividing in the last digit.
static bool total(Call *call) {
    double per_tick = 1.0 / ((double)call->function->variant * MILLISECOND_US * TICKS_PER_US);
    EACH_ROW (row, call)
        RESULT(call, double)[row] = (double)(time_at(call, 0, row) * TICKS_PER_US) * per_tick;
    return true;
}

#define DATE_PART(name, T, expression)           \
    static bool name(Call *call) {               \
        EACH_ROW (row, call) {                   \
            int64_t us = time_at(call, 0, row);  \
            RESULT(call, T)[row] = (expression); \
        }                                        \
        return true;                             \
    }
DATE_PART(year, int32_t, civil_from_timestamp(us).year)
DATE_PART(month, int32_t, civil_from_timestamp(us).month)
DATE_PART(day, int32_t, civil_from_timestamp(us).day)
DATE_PART(day_of_week, int32_t, weekday_from_days(days_from_timestamp(us)))
DATE_PART(day_of_year, int32_t,
          days_from_timestamp(us) - days_from_civil(civil_from_timestamp(us).year, 1, 1) + 1)
DATE_PART(date, int64_t, DAY_US *days_from_timestamp(us))
DATE_PART(time_of_day, int64_t, us - DAY_US * days_from_timestamp(us))
DATE_PART(negate, int64_t, -us)
DATE_PART(duration, int64_t, us < 0 ? -us : us)

static int32_t optional_int(const Call *call, size_t index, size_t row) {
    return call_has(call, index, TYPE_INT32) ? call_int(call, index, row) : 0;
}

static bool new_datetime(Call *call) {
    EACH_ROW (row, call) {
        int32_t ms = optional_int(call, 6, row);
        if (ms < 0 || ms >= SECOND_MS) return refuse_time(call, row);
        Civil civil = {call_int(call, 0, row),     call_int(call, 1, row),
                       call_int(call, 2, row),     optional_int(call, 3, row),
                       optional_int(call, 4, row), optional_int(call, 5, row),
                       ms * MILLISECOND_US};
        if (!timestamp_from_civil(civil, &RESULT(call, int64_t)[row]))
            return refuse_time(call, row);
    }
    return true;
}

// ([days,] hours, minutes, seconds [, milliseconds])
static bool new_timespan(Call *call) {
    static const int64_t units_us[] = {DAY_US, HOUR_US, MINUTE_US, SECOND_US, MILLISECOND_US};
    const int64_t *units = units_us + (call->arg_count == 3);
    EACH_ROW (row, call) {
        Int128 us = 0;
        for (size_t i = 0; i < call->arg_count; i++)
            us += (Int128)call_int(call, i, row) * units[i];
        TRY(set_time(call, row, us));
    }
    return true;
}

// DaysInMonth(year, month), or IsLeapYear(year).
static bool month_length(Call *call) {
    bool has_month = call->arg_count > 1;
    EACH_ROW (row, call) {
        Civil first = {call_int(call, 0, row), has_month ? call_int(call, 1, row) : 2, .day = 1};
        if (!timestamp_from_civil(first, &(int64_t){0})) {
            return THROW(call, E_BAD_ARGUMENT, "there is no month %d in the year %d", first.month,
                         first.year);
        }
        int days = days_in_month(first.year, first.month);
        vector_set_integer(&call->result, row, has_month ? days : days == 29);
    }
    return true;
}

// The last argument is the job's clock, which supplies a missing date.
static bool parse_exact(Call *call) {
    EACH_ROW (row, call) {
        if (pattern_parse_timestamp(call_text(call, 0, row), call_text(call, 1, row),
                                    time_at(call, 2, row), &RESULT(call, int64_t)[row])) {
            continue;
        }
        return THROW(call, E_CONVERSION, "%s is not a DateTime in the format %s",
                     call_show(call, 0, row), call_show(call, 1, row));
    }
    return true;
}

static const Expr *now(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(at, value_integer(result, at->typer->now_us));
}

static const Expr *today(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(at,
                         value_integer(result, DAY_US * days_from_timestamp(at->typer->now_us)));
}

static const Expr *parse_exact_now(const Site *at, Type result, Exprs args) {
    static const Function function = {"ParseExact", .kernel = parse_exact, .required = NO_NULLS};
    return site_call(at, &function, result,
                     EXPRS(at->arena, args.items[0], args.items[1], now(at, result, args)));
}

// The variant is the letter of a standard format.
static bool standard_text(Call *call) {
    Builder text = {.arena = call->arena};
    char letter = (char)call->function->variant;
    EACH_ROW (row, call) {
        if (pattern_format_timestamp(&text, time_at(call, 0, row), (Str){&letter, 1}))
            call_take_text(call, row, &text);
    }
    return true;
}

#define PART(result, name, kernel_) PROPERTY(result, name, .kernel = (kernel_), .safe = true)
#define CLOCK_PART(name, unit) \
    PROPERTY(CS_INT, name, .kernel = clock_part, .variant = (unit), .safe = true)
#define ADD_UNITS(name, unit) \
    METHOD(CS_SELF, name, (CS_DOUBLE), .kernel = add_units, .variant = (unit))
#define STANDARD_TEXT(name, letter) \
    METHOD(CS_STRING, name, (), .kernel = standard_text, .variant = (letter), .safe = true)
#define NEW_DATETIME(...) \
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, __VA_ARGS__), .kernel = new_datetime)
#define SHARED_BY_TIMES                                                                        \
    PART(CS_LONG, "Ticks", ticks),                                                             \
        METHOD(CS_SELF, "Add", (CS_TIMESPAN), .kernel = add, .variant = 1),                    \
        METHOD(CS_SELF, "Subtract", (CS_TIMESPAN), .kernel = add, .variant = -1),              \
        STATIC(CS_SELF, CONSTRUCTOR, (CS_LONG), .kernel = add_ticks),                          \
        EXPANDED(STATIC_METHOD, CS_SELF, CONSTRUCTOR, (), expand_default),                     \
        STATIC(CS_INT, "Compare", (CS_SELF, CS_SELF), .kernel = compare_values, .safe = true), \
        EXPANDED(STATIC_PROPERTY, CS_SELF, "MinValue", (), expand_least),                      \
        EXPANDED(STATIC_PROPERTY, CS_SELF, "MaxValue", (), expand_greatest)

const Member datetime_members[] = {
    NEW_DATETIME(CS_INT),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT, CS_INT),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT, CS_DATETIME_KIND),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT, CS_INT, CS_DATETIME_KIND),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_LONG, CS_DATETIME_KIND), .kernel = add_ticks),
    SHARED_BY_TIMES,
    PART(CS_INT, "Year", year),
    PART(CS_INT, "Month", month),
    PART(CS_INT, "Day", day),
    CLOCK_PART("Hour", HOUR_MS),
    CLOCK_PART("Minute", MINUTE_MS),
    CLOCK_PART("Second", SECOND_MS),
    CLOCK_PART("Millisecond", 1),
    PART(CS_DAY_OF_WEEK, "DayOfWeek", day_of_week),
    PART(CS_INT, "DayOfYear", day_of_year),
    PART(CS_SELF, "Date", date),
    PART(CS_TIMESPAN, "TimeOfDay", time_of_day),
    METHOD(CS_SELF, "AddYears", (CS_INT), .kernel = add_months, .variant = 12),
    METHOD(CS_SELF, "AddMonths", (CS_INT), .kernel = add_months, .variant = 1),
    ADD_UNITS("AddDays", DAY_MS),
    ADD_UNITS("AddHours", HOUR_MS),
    ADD_UNITS("AddMinutes", MINUTE_MS),
    ADD_UNITS("AddSeconds", SECOND_MS),
    ADD_UNITS("AddMilliseconds", 1),
    METHOD(CS_SELF, "AddTicks", (CS_LONG), .kernel = add_ticks),
    METHOD(CS_TIMESPAN, "Subtract", (CS_SELF), .kernel = add, .variant = -1),
    STANDARD_TEXT("ToShortDateString", 'd'),
    STANDARD_TEXT("ToLongDateString", 'D'),
    STANDARD_TEXT("ToShortTimeString", 't'),
    STANDARD_TEXT("ToLongTimeString", 'T'),
    // Every time is in UTC already.
    EXPANDED(METHOD, CS_SELF, "ToUniversalTime", (), expand_cast),
    EXPANDED(METHOD, CS_SELF, "ToLocalTime", (), expand_cast),
    EXPANDED(STATIC_METHOD, CS_SELF, "SpecifyKind", (CS_SELF, CS_DATETIME_KIND), expand_cast),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Now", (), now),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "UtcNow", (), now),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Today", (), today),
    STATIC(CS_SELF, "Parse", (CS_STRING), .kernel = parse_kernel, .required = 1),
    STATIC(CS_SELF, "Parse", (CS_STRING, CS_CULTURE), .kernel = parse_kernel, .required = 1,
           .sees_null = true),
    EXPANDED(STATIC_METHOD, CS_SELF, "ParseExact", (CS_STRING, CS_STRING, CS_CULTURE),
             parse_exact_now),
    STATIC(CS_INT, "DaysInMonth", (CS_INT, CS_INT), .kernel = month_length),
    STATIC(CS_BOOL, "IsLeapYear", (CS_INT), .kernel = month_length),
    {0},
};

// Days, TotalDays, FromDays and TicksPerDay, for each unit.
#define SPAN_UNIT(name, unit)                                                                    \
    CLOCK_PART(name "s", unit),                                                                  \
        PROPERTY(CS_DOUBLE, "Total" name "s", .kernel = total, .variant = (unit), .safe = true), \
        STATIC(CS_SELF, "From" name "s", (CS_DOUBLE), .kernel = add_units, .variant = (unit)),   \
        CONSTANT(CS_LONG, "TicksPer" name, (double)(unit)*MILLISECOND_US *TICKS_PER_US)

const Member timespan_members[] = {
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, CS_INT), .kernel = new_timespan),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, CS_INT, CS_INT), .kernel = new_timespan),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, CS_INT, CS_INT, CS_INT), .kernel = new_timespan),
    SHARED_BY_TIMES,
    SPAN_UNIT("Day", DAY_MS),
    SPAN_UNIT("Hour", HOUR_MS),
    SPAN_UNIT("Minute", MINUTE_MS),
    SPAN_UNIT("Second", SECOND_MS),
    SPAN_UNIT("Millisecond", 1),
    STATIC(CS_SELF, "FromTicks", (CS_LONG), .kernel = add_ticks),
    METHOD(CS_SELF, "Negate", (), .kernel = negate, .safe = true),
    METHOD(CS_SELF, "Duration", (), .kernel = duration, .safe = true),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Zero", (), expand_default),
    {0},
};
