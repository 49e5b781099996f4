// Functions that take, add and count the parts of dates and times.
#include "tsql/functions/date.h"

#include "expr/narrow.h"

typedef enum {
    PART_YEAR,
    PART_QUARTER,
    PART_MONTH,
    PART_DAY_OF_YEAR,
    PART_DAY,
    PART_WEEK,
    PART_ISO_WEEK,
    PART_WEEKDAY,
    PART_HOUR,
    PART_MINUTE,
    PART_SECOND,
    PART_MILLISECOND,
    PART_MICROSECOND,
    PART_NANOSECOND,
    PART_OFFSET,
} Part;

#define NS(us) ((us)*INT64_C(1000))

// A part is as long as some months or some nanoseconds.
static const struct {
    const char *names;
    int months;
    int64_t ns;
} parts[] = {
    [PART_YEAR] = {"year yy yyyy", 12, 0},
    [PART_QUARTER] = {"quarter qq q", 3, 0},
    [PART_MONTH] = {"month mm m", 1, 0},
    [PART_DAY_OF_YEAR] = {"dayofyear dy y", 0, NS(DAY_US)},
    [PART_DAY] = {"day dd d", 0, NS(DAY_US)},
    [PART_WEEK] = {"week wk ww", 0, NS(7 * DAY_US)},
    [PART_ISO_WEEK] = {"iso_week isowk isoww", 0, 0},
    [PART_WEEKDAY] = {"weekday dw w", 0, NS(DAY_US)},
    [PART_HOUR] = {"hour hh", 0, NS(HOUR_US)},
    [PART_MINUTE] = {"minute mi n", 0, NS(MINUTE_US)},
    [PART_SECOND] = {"second ss s", 0, NS(SECOND_US)},
    [PART_MILLISECOND] = {"millisecond ms", 0, NS(1000)},
    [PART_MICROSECOND] = {"microsecond mcs", 0, NS(1)},
    [PART_NANOSECOND] = {"nanosecond ns", 0, 1},
    [PART_OFFSET] = {"tzoffset tz", 0, 0},
};

bool tsql_date_part(Typer *t, const Node *node, const Expr **out) {
    Str name = node->kind == NODE_NAME ? node->name.text : STR("");
    for (Part part = 0; part < COUNT_OF(parts); part++) {
        if (!words_contain(parts[part].names, name, true)) continue;
        *out = tsql_int(t, part, node->pos);
        return true;
    }
    diag_set(t->diag, E_SYNTAX, node->pos, "expected a date part");
    diag_hint(t->diag, "Write one such as year, month, day or hour, without quotes.");
    return false;
}

bool set_any_moment(Call *call, size_t row, bool exists, Moment moment) {
    Int128 fitted;
    if (exists && !tsql_is_offset(call->result.type) &&
        tsql_fit_time(moment.us, call->result.type, &fitted)) {
        vector_set_integer(&call->result, row, fitted);
        return true;
    }
    char buffer[FORMAT_BYTES];
    Value value;
    if (!exists || !tsql_from_moment(moment, call->result.type, buffer, &value)) {
        return FAIL(call->diag, E_DATE_OVERFLOW, NOWHERE, "the result of %s overflows %s",
                    call->function->name, TYPE_NAME(call->arena, call->result.type));
    }
    tsql_set_value(call, row, &value);
    return true;
}

SPECIALIZED int day_of_year(int32_t days) {
    return days - days_from_civil(civil_from_timestamp(days * DAY_US).year, 1, 1) + 1;
}

// From 0, in a week that starts on `first_weekday`, where 1 is Monday.
static int day_of_week(int32_t days, int first_weekday) {
    return (weekday_from_days(days) + 7 - first_weekday) % 7;
}

SPECIALIZED int part_of(Part part, Moment moment, int first_weekday) {
    Civil civil = civil_from_timestamp(moment.us);
    int32_t days = days_from_timestamp(moment.us);
    switch (part) {
    case PART_YEAR: return civil.year;
    case PART_QUARTER: return (civil.month + 2) / 3;
    case PART_MONTH: return civil.month;
    case PART_DAY_OF_YEAR: return day_of_year(days);
    case PART_DAY: return civil.day;
    case PART_WEEK: return (day_of_year(days) - day_of_week(days, first_weekday) + 12) / 7;
    // An ISO week belongs to the year of its Thursday.
    case PART_ISO_WEEK: return (day_of_year(days + 3 - day_of_week(days, 1)) + 6) / 7;
    case PART_WEEKDAY: return day_of_week(days, first_weekday) + 1;
    case PART_HOUR: return civil.hour;
    case PART_MINUTE: return civil.minute;
    case PART_SECOND: return civil.second;
    case PART_OFFSET: return moment.offset_minutes;
    default: return (int)(NS(civil.microsecond) / parts[part].ns);
    }
}

// The part is a constant, and so is the week's first day, which comes after the written arguments.
static Part part_argument(const Call *call) { return (Part)ARG(call, 0, int32_t)[0]; }
static int first_weekday_argument(const Call *call) {
    return ARG(call, call->arg_count - 1, int32_t)[0];
}

// Compiles `rows` apart for each usual part, which makes its divisions multiplications.
#define BY_PART(rows, part)                                      \
    ((part) == PART_YEAR          ? rows(call, PART_YEAR)        \
     : (part) == PART_MONTH       ? rows(call, PART_MONTH)       \
     : (part) == PART_DAY_OF_YEAR ? rows(call, PART_DAY_OF_YEAR) \
     : (part) == PART_DAY         ? rows(call, PART_DAY)         \
     : (part) == PART_ISO_WEEK    ? rows(call, PART_ISO_WEEK)    \
     : (part) == PART_WEEKDAY     ? rows(call, PART_WEEKDAY)     \
     : (part) == PART_HOUR        ? rows(call, PART_HOUR)        \
     : (part) == PART_MINUTE      ? rows(call, PART_MINUTE)      \
     : (part) == PART_SECOND      ? rows(call, PART_SECOND)      \
                                  : rows(call, part))

// YEAR and its kin have only the one argument.
SPECIALIZED bool part_rows(Call *call, Part part) {
    size_t index = call->arg_count > 1;
    int first_weekday = index ? first_weekday_argument(call) : 1;
    int32_t *out = call->result.data;
    EACH_ROW (row, call) out[row] = part_of(part, moment_argument(call, index, row), first_weekday);
    return true;
}

// Without an argument for the part, the variant is it.
static bool part_kernel(Call *call) {
    Part part = call->arg_count > 1 ? part_argument(call) : (Part)call->function->variant;
    return BY_PART(part_rows, part);
}

// All names of months and days fit in a cell.
SPECIALIZED bool name_rows(Call *call, Part part, const char *const *names, int count) {
    Cell cells[COUNT_OF(month_names)];
    for (int i = 0; i < count; i++) cells[i] = cell_make(str_from(names[i]));
    EACH_ROW (row, call)
        RESULT(call, Cell)[row] = cells[part_of(part, moment_argument(call, 1, row), 7) - 1];
    return true;
}

static bool name_kernel(Call *call) {
    Part part = part_argument(call);
    if (part == PART_MONTH) return name_rows(call, PART_MONTH, month_names, 12);
    if (part == PART_WEEKDAY) return name_rows(call, PART_WEEKDAY, weekday_names, 7);
    EACH_ROW (row, call) {
        char text[FORMAT_BYTES];
        int n = part_of(part, moment_argument(call, 1, row), first_weekday_argument(call));
        char *end = part == PART_OFFSET ? tsql_format_offset(text, n) : format_integer(text, n);
        call_set_text(call, row, (Str){text, (size_t)(end - text)});
    }
    return true;
}

// False if that is far beyond the calendar.
SPECIALIZED bool add_parts(Part part, int64_t count, int64_t *us) {
    if (parts[part].months) return timestamp_add_months(*us, count * parts[part].months, us);
    int64_t span_us = count / NS(1);
    if (part != PART_NANOSECOND)
        TRY(!__builtin_mul_overflow(count, parts[part].ns / NS(1), &span_us));
    return !__builtin_add_overflow(*us, span_us, us);
}

SPECIALIZED bool add_rows(Call *call, Part part) {
    bool wraps = tsql_is_time(call->result.type);
    EACH_ROW (row, call) {
        Moment moment = moment_argument(call, 2, row);
        bool exists = add_parts(part, ARG(call, 1, int32_t)[row], &moment.us);
        if (wraps) moment.us %= DAY_US;
        TRY(set_moment(call, row, exists, moment));
    }
    return true;
}

static bool add_kernel(Call *call) { return BY_PART(add_rows, part_argument(call)); }

// How many whole parts lie between `us` and a Sunday before the calendar's start.
SPECIALIZED int64_t boundaries_before(Part part, int64_t us) {
    uint64_t since_us = (uint64_t)(us - (days_from_civil(1, 1, 1) - 8) * DAY_US);
    if (parts[part].months) {
        Civil civil = civil_from_timestamp(us);
        return (civil.year * 12 + civil.month - 1) / parts[part].months;
    }
    return (int64_t)(since_us / (uint64_t)MAX(parts[part].ns / NS(1), 1));
}

// A datetimeoffset that is the last row's, as a constant is, is not read again.
static const int64_t *utc_times(const Call *call, size_t index, int64_t room[BATCH_ROWS]) {
    Type type = call->args[index].type;
    if (type.kind == TYPE_TIMESTAMP) return ARG(call, index, int64_t);
    const Cell *cells = tsql_is_offset(type) ? ARG(call, index, Cell) : NULL;
    size_t last = SIZE_MAX;
    EACH_ROW (row, call) {
        bool repeats = cells && last < row && load_128(&cells[row]) == load_128(&cells[last]);
        room[row] = repeats ? room[last] : moment_utc(moment_argument(call, index, row));
        last = row;
    }
    return room;
}

SPECIALIZED bool difference_rows(Call *call, Part part) {
    Int128 least = type_min(call->result.type), most = type_max(call->result.type);
    int64_t counts[BATCH_ROWS] = {0}, room[2][BATCH_ROWS];
    const int64_t *from = utc_times(call, 1, room[0]), *to = utc_times(call, 2, room[1]);
    EACH_ROW (row, call) {
        Int128 count = boundaries_before(part, to[row]) - boundaries_before(part, from[row]);
        if (part == PART_NANOSECOND) count = NS(count);
        if (count < least || count > most) {
            diag_set(call->diag, E_SPAN_OVERFLOW, NOWHERE, "the result of %s overflows %s",
                     call->function->name, TYPE_NAME(call->arena, call->result.type));
            diag_hint(call->diag, "Count in a longer date part, or use DATEDIFF_BIG.");
            return false;
        }
        counts[row] = (int64_t)count;
    }
    narrow_store(&call->result, call->rows, counts);
    return true;
}

static bool difference_kernel(Call *call) { return BY_PART(difference_rows, part_argument(call)); }

// Moves `*us` back to the start of its span, of `width` parts; one span starts at `origin_us`.
SPECIALIZED bool to_span_start(Part part, int64_t width, int64_t origin_us, int64_t *us) {
    int64_t span_us;
    if (!parts[part].months && !__builtin_mul_overflow(width, parts[part].ns / NS(1), &span_us)) {
        int64_t past_us = (*us - origin_us) % span_us;
        if (past_us < 0) past_us += span_us;
        TRY(past_us <= *us - FIRST_TIMESTAMP_US);
        *us -= past_us;
        return true;
    }
    int64_t count = boundaries_before(part, *us) - boundaries_before(part, origin_us) + 1;
    for (count -= (count % width + width) % width;; count -= width) {
        int64_t start_us = origin_us;
        bool exists = add_parts(part, count, &start_us);
        TRY(exists || count > 0);
        if (!exists || start_us > *us) continue;
        *us = start_us;
        return true;
    }
}

SPECIALIZED bool truncate_rows(Call *call, Part part) {
    int first_weekday = part == PART_WEEK ? first_weekday_argument(call) : 1;
    // The base date is a Monday.
    int64_t origin_us = BASE_DATE_US + (first_weekday - 1) * DAY_US;
    EACH_ROW (row, call) {
        Moment moment = moment_argument(call, 1, row);
        bool exists = true;
        if (parts[part].months) {
            Civil civil = civil_from_timestamp(moment.us);
            int month = civil.month - (civil.month - 1) % parts[part].months;
            moment.us = days_from_civil(civil.year, month, 1) * DAY_US;
        } else {
            exists =
                to_span_start(part == PART_ISO_WEEK ? PART_WEEK : part, 1, origin_us, &moment.us);
        }
        TRY(set_moment(call, row, exists, moment));
    }
    return true;
}

static bool truncate_kernel(Call *call) { return BY_PART(truncate_rows, part_argument(call)); }

static bool bucket_kernel(Call *call) {
    EACH_ROW (row, call) {
        int32_t width = ARG(call, 1, int32_t)[row];
        if (width < 1) {
            return FAIL(call->diag, E_BAD_ARGUMENT, NOWHERE,
                        "DATE_BUCKET needs a positive width, not %d", width);
        }
        Moment moment = moment_argument(call, 2, row);
        int64_t origin_us =
            call->arg_count > 4 ? moment_utc(moment_argument(call, 3, row)) : BASE_DATE_US;
        origin_us += moment.offset_minutes * MINUTE_US;
        bool exists = to_span_start(part_argument(call), width, origin_us, &moment.us);
        TRY(set_moment(call, row, exists, moment));
    }
    return true;
}

// A date has no time and a time no date, and some parts are only labels.
static bool takes_part(Kernel *kernel, Part part, Type type) {
    bool reads = kernel == part_kernel || kernel == name_kernel;
    if (part == PART_OFFSET) return reads && type.kind != TYPE_DATE && !tsql_is_datetime(type);
    if (part == PART_ISO_WEEK) TRY(reads || kernel == truncate_kernel);
    if (kernel == difference_kernel) return true;
    if (tsql_is_time(type)) TRY(part >= PART_HOUR);
    if (type.kind == TYPE_DATE) TRY(part < PART_HOUR);
    if (tsql_is_datetime(type)) TRY(reads || part < PART_MICROSECOND);
    return reads || kernel == add_kernel || (part != PART_WEEKDAY && part != PART_NANOSECOND);
}

#define YEAR_FUNCTION \
    { "YEAR", .kernel = part_kernel, .variant = PART_YEAR, .safe = true, .monotone = true }

static bool build_with_part(Typer *t, Invocation call, const Expr **out) {
    const Function *function = &call.builtin->function;
    Part part = (Part)call.args.items[0]->value.integer;
    Type type = call.args.items[MIN(call.args.count - 1, 2)]->type;
    if (!takes_part(function->kernel, part, type)) {
        const char *names = parts[part].names;
        return FAIL(t->diag, E_WRONG_DATE_PART, call.args.items[0]->pos,
                    "%s cannot take the %.*s of a %s", function->name, (int)strcspn(names, " "),
                    names, TYPE_NAME(t->arena, type));
    }
    static const Function year = YEAR_FUNCTION;
    if (function->kernel == part_kernel && part == PART_YEAR) function = &year;
    APPEND(t->arena, &call.args, tsql_int(t, t->dates.first_weekday, call.pos));
    *out = tsql_call(t, function, call.builtin->type.kind ? call.builtin->type : type, call.args,
                     call.pos);
    return true;
}

const Builtin tsql_date_functions[] = {
    {YEAR_FUNCTION, "d", GIVES(INT32)},
    {SAFE("MONTH", part_kernel, PART_MONTH), "d", GIVES(INT32)},
    {SAFE("DAY", part_kernel, PART_DAY), "d", GIVES(INT32)},
    {SAFE("DATEPART", part_kernel, 0), "po", GIVES(INT32), .build = build_with_part},
    {SAFE("DATENAME", name_kernel, 0), "po", GIVES_TEXT(0, 30), .build = build_with_part},
    {{"DATEADD", .kernel = add_kernel}, "pit", .build = build_with_part},
    {{"DATEDIFF", .kernel = difference_kernel, .monotone = true},
     "poo",
     GIVES(INT32),
     .build = build_with_part},
    {{"DATEDIFF_BIG", .kernel = difference_kernel}, "poo", GIVES(INT64), .build = build_with_part},
    {{"DATETRUNC", .kernel = truncate_kernel}, "pd", .build = build_with_part},
    {{"DATE_BUCKET", .kernel = bucket_kernel}, "pid|d", .build = build_with_part},
    {.parameters = NULL},
};
