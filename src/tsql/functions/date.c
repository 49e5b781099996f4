// Functions of dates and times. Weeks start on Sunday, and the clock is UTC.
#include "tsql/builtin.h"
#include "tsql/date_text.h"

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
};

bool tsql_date_part(Typer *t, const Node *node, const Expr **out) {
    Str name = node->kind == NODE_NAME ? node->name.text : STR("");
    for (Part part = 0; part < COUNT_OF(parts); part++) {
        if (!words_contain(parts[part].names, name, true)) continue;
        *out = expr_constant(t->arena, value_integer(TYPE(INT32), part), node->pos);
        return true;
    }
    if (words_contain("tzoffset tz", name, true))
        return fail_unsupported(t->diag, node->pos, "tzoffset");
    diag_set(t->diag, E_SYNTAX, node->pos, "expected a date part");
    diag_hint(t->diag, "Write one such as year, month, day or hour, without quotes.");
    return false;
}

static int64_t time_argument(const Call *call, size_t index, size_t row) {
    Value value = vector_get(&call->args[index], row);
    return tsql_moment(&value).us;
}

static int day_of_year(int32_t days) {
    return days - days_from_civil(civil_from_timestamp(days * DAY_US).year, 1, 1) + 1;
}

static int part_of(Part part, int64_t us) {
    Civil civil = civil_from_timestamp(us);
    int32_t days = days_from_timestamp(us);
    int weekday = weekday_from_days(days);
    switch (part) {
    case PART_YEAR: return civil.year;
    case PART_QUARTER: return (civil.month + 2) / 3;
    case PART_MONTH: return civil.month;
    case PART_DAY_OF_YEAR: return day_of_year(days);
    case PART_DAY: return civil.day;
    case PART_WEEK: return (day_of_year(days) - weekday + 12) / 7;
    // An ISO week belongs to the year of its Thursday.
    case PART_ISO_WEEK: return (day_of_year(days + 3 - (weekday + 6) % 7) + 6) / 7;
    case PART_WEEKDAY: return weekday + 1;
    case PART_HOUR: return civil.hour;
    case PART_MINUTE: return civil.minute;
    case PART_SECOND: return civil.second;
    default: return (int)(NS(civil.microsecond) / parts[part].ns);
    }
}

// With one argument, the variant is the part.
static bool part_kernel(Call *call) {
    EACH_ROW (row, call) {
        Part part = call->arg_count > 1 ? ARG(call, 0, int32_t)[row] : call->function->variant;
        RESULT(call, int32_t)[row] = part_of(part, time_argument(call, call->arg_count - 1, row));
    }
    return true;
}

static bool name_kernel(Call *call) {
    EACH_ROW (row, call) {
        Part part = ARG(call, 0, int32_t)[row];
        int n = part_of(part, time_argument(call, 1, row));
        call_set_text(call, row,
                      part == PART_MONTH     ? str_from(month_names[n - 1])
                      : part == PART_WEEKDAY ? str_from(weekday_names[n - 1])
                                             : str_format(call->arena, "%d", n));
    }
    return true;
}

static bool set_time(Call *call, size_t row, bool exists, Int128 us) {
    if (!exists || !tsql_fit_time(us, call->result.type, &us)) {
        return FAIL(call->diag, E_DATE_OVERFLOW, NOWHERE, "the result of %s overflows %s",
                    call->function->name, TYPE_NAME(call->arena, call->result.type));
    }
    vector_set_integer(&call->result, row, us);
    return true;
}

static bool add_kernel(Call *call) {
    EACH_ROW (row, call) {
        Part part = ARG(call, 0, int32_t)[row];
        int64_t count = ARG(call, 1, int32_t)[row], us = time_argument(call, 2, row);
        bool exists =
            !parts[part].months || timestamp_add_months(us, count * parts[part].months, &us);
        TRY(set_time(call, row, exists, us + (Int128)count * parts[part].ns / NS(1)));
    }
    return true;
}

// How many whole parts lie between the start of the calendar and `us`.
static Int128 boundaries_before(Part part, int64_t us) {
    if (parts[part].months) {
        Civil civil = civil_from_timestamp(us);
        return (civil.year * 12 + civil.month - 1) / parts[part].months;
    }
    Int128 sunday_us = type_min(TYPE(TIMESTAMP)) - DAY_US;
    return NS(us - sunday_us) / parts[part].ns;
}

static bool difference_kernel(Call *call) {
    EACH_ROW (row, call) {
        Part part = ARG(call, 0, int32_t)[row];
        Int128 count = boundaries_before(part, time_argument(call, 2, row)) -
                       boundaries_before(part, time_argument(call, 1, row));
        if (count < type_min(call->result.type) || count > type_max(call->result.type)) {
            diag_set(call->diag, E_SPAN_OVERFLOW, NOWHERE, "the result of %s overflows %s",
                     call->function->name, TYPE_NAME(call->arena, call->result.type));
            diag_hint(call->diag, "Count in a longer date part, or use DATEDIFF_BIG.");
            return false;
        }
        vector_set_integer(&call->result, row, count);
    }
    return true;
}

static bool month_end_kernel(Call *call) {
    EACH_ROW (row, call) {
        int64_t us = time_argument(call, 0, row);
        bool exists =
            call->arg_count < 2 || timestamp_add_months(us, ARG(call, 1, int32_t)[row], &us);
        Civil civil = civil_from_timestamp(exists ? us : 0);
        int days_left = days_in_month(civil.year, civil.month) - civil.day;
        TRY(set_time(call, row, exists, (Int128)us + days_left * DAY_US));
    }
    return true;
}

static bool from_parts_kernel(Call *call) {
    EACH_ROW (row, call) {
        Civil civil = {.year = ARG(call, 0, int32_t)[row],
                       .month = ARG(call, 1, int32_t)[row],
                       .day = ARG(call, 2, int32_t)[row]};
        int64_t us;
        if (!timestamp_from_civil(civil, &us)) {
            return FAIL(call->diag, E_BAD_ARGUMENT, NOWHERE, "there is no date %d-%d-%d",
                        civil.year, civil.month, civil.day);
        }
        RESULT(call, int32_t)[row] = days_from_timestamp(us);
    }
    return true;
}

// A date has no time to take or to add to, and an ISO week is only a label.
static bool build_with_part(Typer *t, Invocation call, const Expr **out) {
    const Function *function = &call.builtin->function;
    Part part = (Part)call.args.items[0]->value.integer;
    Type type = call.args.items[call.args.count - 1]->type;
    bool too_fine =
        (type.kind == TYPE_DATE && part >= PART_HOUR) ||
        (function->kernel == add_kernel && tsql_is_datetime(type) && part >= PART_MICROSECOND);
    if ((part == PART_ISO_WEEK && call.args.count > 2) ||
        (too_fine && function->kernel != difference_kernel)) {
        const char *names = parts[part].names;
        return FAIL(t->diag, E_BAD_ARGUMENT, call.args.items[0]->pos,
                    "%s cannot take the %.*s of a %s", function->name, (int)strcspn(names, " "),
                    names, TYPE_NAME(t->arena, type));
    }
    *out = tsql_call(t, function, call.builtin->type.kind ? call.builtin->type : type, call.args,
                     call.pos);
    return true;
}

static bool build_clock(Typer *t, Invocation call, const Expr **out) {
    const Expr *now = expr_constant(t->arena, value_integer(TYPE(TIMESTAMP), t->now_us), call.pos);
    return tsql_convert(t, now, call.builtin->type, call.pos, out);
}

#define GIVES(name) .type = {.kind = TYPE_##name}
#define GIVES_DATETIME .type = {TYPE_TIMESTAMP, .flavor = FLAVOR_DATETIME}

const Builtin tsql_date_functions[] = {
    {{"YEAR", .kernel = part_kernel, .variant = PART_YEAR, .safe = true}, "d", GIVES(INT32)},
    {{"MONTH", .kernel = part_kernel, .variant = PART_MONTH, .safe = true}, "d", GIVES(INT32)},
    {{"DAY", .kernel = part_kernel, .variant = PART_DAY, .safe = true}, "d", GIVES(INT32)},
    {{"DATEPART", .kernel = part_kernel, .safe = true},
     "pd",
     GIVES(INT32),
     .build = build_with_part},
    {{"DATENAME", .kernel = name_kernel, .safe = true},
     "pd",
     .type = {TYPE_STRING, .length = 30},
     .build = build_with_part},
    {{"DATEADD", .kernel = add_kernel}, "pit", .build = build_with_part},
    {{"DATEDIFF", .kernel = difference_kernel}, "pdd", GIVES(INT32), .build = build_with_part},
    {{"DATEDIFF_BIG", .kernel = difference_kernel}, "pdd", GIVES(INT64), .build = build_with_part},
    {{"EOMONTH", .kernel = month_end_kernel}, "d|i", GIVES(DATE)},
    {{"DATEFROMPARTS", .kernel = from_parts_kernel}, "iii", GIVES(DATE)},
    {{.name = "GETDATE"}, "", GIVES_DATETIME, .build = build_clock},
    {{.name = "GETUTCDATE"}, "", GIVES_DATETIME, .build = build_clock},
    {{.name = "CURRENT_TIMESTAMP"}, "", GIVES_DATETIME, .build = build_clock},
    {{.name = "SYSDATETIME"}, "", GIVES(TIMESTAMP), .build = build_clock},
    {{.name = "SYSUTCDATETIME"}, "", GIVES(TIMESTAMP), .build = build_clock},
    {.parameters = NULL},
};
