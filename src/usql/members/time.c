// DateTime and TimeSpan, which count microseconds, the first of them from 1970; and the members
// that DateTimeOffset shares with DateTime.
#include <math.h>

#include "convert/pattern.h"
#include "usql/members/member.h"

enum { TICKS_PER_US = 10, MILLISECOND_US = 1000 };
enum {
    SECOND_MS = 1000,
    MINUTE_MS = 60 * SECOND_MS,
    HOUR_MS = 60 * MINUTE_MS,
    DAY_MS = 24 * HOUR_MS
};

// Of a DateTimeOffset, its local time.
static inline int64_t time_at(const Call *call, size_t index, size_t row) {
    if (UNLIKELY(call->args[index].type.kind == TYPE_PACKED))
        return call_moment(call, index, row).us;
    return ARG(call, index, int64_t)[row];
}

// The first argument of every row. That of a null row is arbitrary.
static const int64_t *all_times(const Call *call, int64_t room[BATCH_ROWS]) {
    if (call->args[0].type.kind != TYPE_PACKED) return ARG(call, 0, int64_t);
    for (size_t row = 0; row < call->rows; row++)
        room[row] = vector_is_null(&call->result, row) ? 0 : call_moment(call, 0, row).us;
    return room;
}

// Where ticks are counted from.
static int64_t origin_us(Type type) { return type.kind == TYPE_TIMESPAN ? 0 : FIRST_TIMESTAMP_US; }

bool refuse_time(Call *call, size_t row) {
    Builder text = {.arena = call->arena};
    for (size_t i = 0; i < call->arg_count; i++) {
        builder_format(&text, "%s%s", i ? ", " : "", call_show(call, i, row));
    }
    bool constructs = str_is(STR(CONSTRUCTOR), call->function->name);
    const char *type = csharp_name(call->arena, type_nullable(call->result.type, false));
    return THROW(call, E_OVERFLOW, "%s(%.*s) is out of range for %s",
                 constructs ? type : call->function->name, STR_ARG(builder_str(&text)), type);
}

static inline bool set_time(Call *call, size_t row, Int128 us) {
    TypeKind kind = call->result.type.kind;
    bool fits = kind == TYPE_TIMESPAN ? us >= -MOST_TIMESPAN_US && us <= MOST_TIMESPAN_US
                                      : us >= FIRST_TIMESTAMP_US && us <= LAST_TIMESTAMP_US;
    if (UNLIKELY(kind == TYPE_PACKED)) {
        Moment moment = {(int64_t)us, call_moment(call, 0, row).offset_minutes};
        fits = fits && call_set_moment(call, row, moment);
    } else {
        RESULT(call, int64_t)[row] = (int64_t)us;
    }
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
    bool adds = !call_has(call, 0, TYPE_INT64);
    EACH_ROW (row, call) {
        int64_t start = adds ? time_at(call, 0, row) : origin_us(call->result.type);
        int64_t ticks = time_at(call, adds ? last : 0, row);
        // A time loses its seventh digit, so one tick before midnight is still on the day before.
        bool borrows = call->result.type.kind != TYPE_TIMESPAN && ticks % TICKS_PER_US < 0;
        TRY(set_time(call, row, start + ticks / TICKS_PER_US - borrows));
    }
    return true;
}

static bool add_months(Call *call) {
    EACH_ROW (row, call) {
        int64_t months = (int64_t)call_int(call, 1, row) * call->function->variant, us;
        if (!timestamp_add_months(time_at(call, 0, row), months, &us))
            return refuse_time(call, row);
        TRY(set_time(call, row, us));
    }
    return true;
}

#define DATE_PART(name, T, expression)                               \
    static bool name(Call *call) {                                   \
        int64_t room[BATCH_ROWS];                                    \
        const int64_t *times = all_times(call, room);                \
        const Vector result = call->result;                          \
        for (size_t row = 0, rows = call->rows; row < rows; row++) { \
            if (vector_is_null(&result, row)) continue;              \
            int64_t us = times[row];                                 \
            ((T *)result.data)[row] = (T)(expression);               \
        }                                                            \
        return true;                                                 \
    }
DATE_PART(ticks, int64_t, (us - origin_us(call->args[0].type)) * TICKS_PER_US)

// Whole units, less what makes up a larger one.
#define CLOCK_KERNEL(name, unit_us, cycle) \
    DATE_PART(name, int32_t, (us - origin_us(call->args[0].type)) / (unit_us) % (cycle))
CLOCK_KERNEL(days, DAY_US, INT32_MAX)
CLOCK_KERNEL(hours, HOUR_US, 24)
CLOCK_KERNEL(minutes, MINUTE_US, 60)
CLOCK_KERNEL(seconds, SECOND_US, 60)
CLOCK_KERNEL(milliseconds, MILLISECOND_US, SECOND_MS)

// .NET Framework multiplies by the reciprocal, which can differ from dividing in the last digit.
static bool total(Call *call) {
    double per_tick = 1.0 / ((double)call->function->variant * MILLISECOND_US * TICKS_PER_US);
    EACH_ROW (row, call)
        RESULT(call, double)[row] = (double)(time_at(call, 0, row) * TICKS_PER_US) * per_tick;
    return true;
}

// The second loop needs only 32 bits, and so is vectorized. Null rows do no harm.
#define CIVIL_PART(part)                                                                    \
    static bool part(Call *call) {                                                          \
        int64_t room[BATCH_ROWS];                                                           \
        const int64_t *times = all_times(call, room);                                       \
        int32_t *out = RESULT(call, int32_t);                                               \
        size_t rows = call->rows;                                                           \
        for (size_t row = 0; row < rows; row++) out[row] = days_from_timestamp(times[row]); \
        for (size_t row = 0; row < rows; row++) out[row] = civil_from_days(out[row]).part;  \
        return true;                                                                        \
    }
CIVIL_PART(year)
CIVIL_PART(month)
CIVIL_PART(day)

DATE_PART(day_of_week, int32_t, weekday_from_days(days_from_timestamp(us)))
DATE_PART(day_of_year, int32_t,
          days_from_timestamp(us) - days_from_civil(civil_from_timestamp(us).year, 1, 1) + 1)
DATE_PART(date, int64_t, DAY_US *days_from_timestamp(us))
DATE_PART(time_of_day, int64_t, us - DAY_US * days_from_timestamp(us))
DATE_PART(negate, int64_t, -us)
DATE_PART(duration, int64_t, us < 0 ? -us : us)

static bool new_datetime(Call *call) {
    EACH_ROW (row, call) {
        int32_t ms = call_int_or(call, 6, row, 0);
        if (ms < 0 || ms >= SECOND_MS) return refuse_time(call, row);
        Civil civil = {call_int(call, 0, row),       call_int(call, 1, row),
                       call_int(call, 2, row),       call_int_or(call, 3, row, 0),
                       call_int_or(call, 4, row, 0), call_int_or(call, 5, row, 0),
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
        int length = days_in_month(first.year, first.month);
        vector_set_integer(&call->result, row, has_month ? length : length == 29);
    }
    return true;
}

// An OLE Automation date counts days from 1899-12-30, and its fraction has no sign.
#define OLE_ORIGIN_US (-25569 * DAY_US)

static bool to_ole_date(Call *call) {
    EACH_ROW (row, call) {
        int64_t us = time_at(call, 0, row), since = us - FIRST_TIMESTAMP_US;
        if (since >= DAY_US && civil_from_timestamp(us).year < 100) return refuse_time(call, row);
        int64_t ms = (since < DAY_US ? since : us - OLE_ORIGIN_US) / MILLISECOND_US;
        if (ms < 0 && ms % DAY_MS) ms -= 2 * (DAY_MS + ms % DAY_MS);
        RESULT(call, double)[row] = (double)ms / DAY_MS;
    }
    return true;
}

static bool from_ole_date(Call *call) {
    EACH_ROW (row, call) {
        double date = ARG(call, 0, double)[row];
        if (!(date > -657435 && date < 2958466)) return refuse_time(call, row);
        int64_t ms = (int64_t)(date * DAY_MS + copysign(0.5, date));
        if (ms < 0) ms -= 2 * (ms % DAY_MS);
        TRY(set_time(call, row, OLE_ORIGIN_US + ms * MILLISECOND_US));
    }
    return true;
}

// To or from the ticks since 1601.
static bool file_time(Call *call) {
    int64_t origin = days_from_civil(1601, 1, 1) * DAY_US;
    bool reads = call_has(call, 0, TYPE_INT64);
    EACH_ROW (row, call) {
        int64_t n = time_at(call, 0, row) - (reads ? 0 : origin);
        if (n < 0) return refuse_time(call, row);
        if (reads) TRY(set_time(call, row, origin + n / TICKS_PER_US));
        if (!reads) RESULT(call, int64_t)[row] = n * TICKS_PER_US;
    }
    return true;
}

const Expr *expand_now(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(at, value_integer(result, at->typer->now_us));
}

static const Expr *today(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(at,
                         value_integer(result, DAY_US * days_from_timestamp(at->typer->now_us)));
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
#define ADD_UNITS(name, unit) \
    METHOD(CS_SELF, name, (CS_DOUBLE), .kernel = add_units, .variant = (unit))
#define STANDARD_TEXT(name, letter) \
    METHOD(CS_STRING, name, (), .kernel = standard_text, .variant = (letter), .safe = true)
#define NEW_DATETIME(...) \
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, __VA_ARGS__), .kernel = new_datetime)

// Of all three types.
const Member tick_members[] = {
    PART(CS_LONG, "Ticks", ticks),
    METHOD(CS_SELF, "Add", (CS_TIMESPAN), .kernel = add, .variant = 1),
    METHOD(CS_SELF, "Subtract", (CS_TIMESPAN), .kernel = add, .variant = -1),
    EXPANDED(STATIC_METHOD, CS_SELF, CONSTRUCTOR, (), expand_default),
    {0},
};

#define SHARED_BY_TIMES                                                                        \
    STATIC(CS_SELF, CONSTRUCTOR, (CS_LONG), .kernel = add_ticks),                              \
        STATIC(CS_INT, "Compare", (CS_SELF, CS_SELF), .kernel = compare_values, .safe = true), \
        EXPANDED(STATIC_METHOD, CS_BOOL, "Equals", (CS_SELF, CS_SELF), expand_equals),         \
        STATIC_PROPERTY(CS_SELF, "MinValue", expand_least),                                    \
        STATIC_PROPERTY(CS_SELF, "MaxValue", expand_greatest)

// Of DateTime and DateTimeOffset.
const Member date_members[] = {
    PROPERTY(CS_INT, "Year", .kernel = year, .safe = true, .monotone = true),
    PART(CS_INT, "Month", month),
    PART(CS_INT, "Day", day),
    PART(CS_INT, "Hour", hours),
    PART(CS_INT, "Minute", minutes),
    PART(CS_INT, "Second", seconds),
    PART(CS_INT, "Millisecond", milliseconds),
    PART(CS_DAY_OF_WEEK, "DayOfWeek", day_of_week),
    PART(CS_INT, "DayOfYear", day_of_year),
    PROPERTY(CS_DATETIME, "Date", .kernel = date, .safe = true, .monotone = true),
    PART(CS_TIMESPAN, "TimeOfDay", time_of_day),
    METHOD(CS_SELF, "AddYears", (CS_INT), .kernel = add_months, .variant = 12),
    METHOD(CS_SELF, "AddMonths", (CS_INT), .kernel = add_months, .variant = 1),
    ADD_UNITS("AddDays", DAY_MS),
    ADD_UNITS("AddHours", HOUR_MS),
    ADD_UNITS("AddMinutes", MINUTE_MS),
    ADD_UNITS("AddSeconds", SECOND_MS),
    ADD_UNITS("AddMilliseconds", 1),
    METHOD(CS_SELF, "AddTicks", (CS_LONG), .kernel = add_ticks),
    {0},
};

const Member datetime_members[] = {
    NEW_DATETIME(CS_INT),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT, CS_INT),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT, CS_DATETIME_KIND),
    NEW_DATETIME(CS_INT, CS_INT, CS_INT, CS_INT, CS_INT, CS_DATETIME_KIND),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_LONG, CS_DATETIME_KIND), .kernel = add_ticks),
    SHARED_BY_TIMES,
    METHOD(CS_TIMESPAN, "Subtract", (CS_SELF), .kernel = add, .variant = -1),
    STANDARD_TEXT("ToShortDateString", 'd'),
    STANDARD_TEXT("ToLongDateString", 'D'),
    STANDARD_TEXT("ToShortTimeString", 't'),
    STANDARD_TEXT("ToLongTimeString", 'T'),
    // Every time is in UTC already, and none has a kind.
    EXPANDED(METHOD, CS_SELF, "ToUniversalTime", (), expand_cast),
    EXPANDED(METHOD, CS_SELF, "ToLocalTime", (), expand_cast),
    EXPANDED(STATIC_METHOD, CS_SELF, "SpecifyKind", (CS_SELF, CS_DATETIME_KIND), expand_cast),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Now", (), expand_now),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "UtcNow", (), expand_now),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Today", (), today),
    METHOD(CS_DOUBLE, "ToOADate", (), .kernel = to_ole_date),
    STATIC(CS_SELF, "FromOADate", (CS_DOUBLE), .kernel = from_ole_date),
    METHOD(CS_LONG, "ToFileTime", (), .kernel = file_time),
    METHOD(CS_LONG, "ToFileTimeUtc", (), .kernel = file_time),
    STATIC(CS_SELF, "FromFileTime", (CS_LONG), .kernel = file_time),
    STATIC(CS_SELF, "FromFileTimeUtc", (CS_LONG), .kernel = file_time),
    EXPANDED(METHOD, CS_BOOL, "IsDaylightSavingTime", (), expand_default),
    STATIC(CS_INT, "DaysInMonth", (CS_INT, CS_INT), .kernel = month_length),
    STATIC(CS_BOOL, "IsLeapYear", (CS_INT), .kernel = month_length),
    {0},
};

// Days, TotalDays, FromDays and TicksPerDay, for each unit.
#define SPAN_UNIT(name, part, unit)                                                              \
    PART(CS_INT, name "s", part),                                                                \
        PROPERTY(CS_DOUBLE, "Total" name "s", .kernel = total, .variant = (unit), .safe = true), \
        STATIC(CS_SELF, "From" name "s", (CS_DOUBLE), .kernel = add_units, .variant = (unit)),   \
        CONSTANT(CS_LONG, "TicksPer" name, (double)(unit)*MILLISECOND_US *TICKS_PER_US)

const Member timespan_members[] = {
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, CS_INT), .kernel = new_timespan),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, CS_INT, CS_INT), .kernel = new_timespan),
    STATIC(CS_SELF, CONSTRUCTOR, (CS_INT, CS_INT, CS_INT, CS_INT, CS_INT), .kernel = new_timespan),
    SHARED_BY_TIMES,
    SPAN_UNIT("Day", days, DAY_MS),
    SPAN_UNIT("Hour", hours, HOUR_MS),
    SPAN_UNIT("Minute", minutes, MINUTE_MS),
    SPAN_UNIT("Second", seconds, SECOND_MS),
    SPAN_UNIT("Millisecond", milliseconds, 1),
    STATIC(CS_SELF, "FromTicks", (CS_LONG), .kernel = add_ticks),
    METHOD(CS_SELF, "Negate", (), .kernel = negate, .safe = true),
    METHOD(CS_SELF, "Duration", (), .kernel = duration, .safe = true),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Zero", (), expand_default),
    {0},
};
