// Functions that make dates and times: from parts, from text and from the clock, which is UTC.
#include <stdlib.h>

#include "convert/parse.h"
#include "tsql/date_text.h"
#include "tsql/functions/date.h"

static bool month_end_kernel(Call *call) {
    EACH_ROW (row, call) {
        int64_t us = moment_argument(call, 0, row).us;
        bool exists =
            call->arg_count < 2 || timestamp_add_months(us, ARG(call, 1, int32_t)[row], &us);
        Civil civil = civil_from_timestamp(exists ? us : 0);
        int days_left = days_in_month(civil.year, civil.month) - civil.day;
        TRY(set_moment(call, row, exists, (Moment){.us = us + days_left * DAY_US}));
    }
    return true;
}

// The arguments are a run of these, from the one that is the function's variant.
enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, OFFSET_HOURS, OFFSET_MINUTES, FIELDS };

static bool moment_from_fields(const int fields[FIELDS], int digits, Moment *out) {
    int64_t hours = fields[OFFSET_HOURS], minutes = fields[OFFSET_MINUTES];
    TRY(fields[FRACTION] >= 0 && fields[FRACTION] < power_of_ten(digits));
    TRY(hours * minutes >= 0 && llabs(minutes) < 60 &&
        llabs(hours * 60 + minutes) <= MOST_OFFSET_MINUTES);
    out->offset_minutes = (int)(hours * 60 + minutes);
    Civil civil = {fields[YEAR],
                   fields[MONTH],
                   fields[DAY],
                   fields[HOUR],
                   fields[MINUTE],
                   fields[SECOND],
                   (int)(fields[FRACTION] * SECOND_US / (int64_t)power_of_ten(digits))};
    return timestamp_from_civil(civil, &out->us);
}

static bool no_such_date(Call *call, size_t row) {
    Builder list = {.arena = call->arena};
    for (size_t i = 0; i < call->arg_count; i++) {
        builder_format(&list, i ? ", %d" : "%d", ARG(call, i, int32_t)[row]);
    }
    return FAIL(call->diag, E_BAD_DATE_PARTS, NOWHERE, "cannot make a %s from the parts %.*s",
                TYPE_NAME(call->arena, call->result.type), STR_ARG(builder_str(&list)));
}

static bool from_parts_kernel(Call *call) {
    int fields[FIELDS] = {[YEAR] = 1900, [MONTH] = 1, [DAY] = 1};
    EACH_ROW (row, call) {
        for (size_t i = 0; i < call->arg_count; i++) {
            fields[(size_t)call->function->variant + i] = ARG(call, i, int32_t)[row];
        }
        Moment moment = {0};
        bool exists = moment_from_fields(fields, tsql_fraction_digits(call->result.type), &moment);
        if (!set_moment(call, row, exists, moment)) return no_such_date(call, row);
    }
    return true;
}

// The last argument gives the type its digits.
static bool build_with_digits(Typer *t, Invocation call, const Expr **out) {
    const Expr *digits = call.args.items[--call.args.count];
    if (digits->kind != EXPR_CONSTANT || digits->value.null || digits->value.integer < 0 ||
        digits->value.integer > MOST_FRACTION_DIGITS) {
        return FAIL(t->diag, E_BAD_ARGUMENT, digits->pos,
                    "the precision must be a constant from 0 to 7");
    }
    Type type = tsql_with_fraction_digits(call.builtin->type, (int)digits->value.integer);
    *out = tsql_call(t, &call.builtin->function, type, call.args, call.pos);
    return true;
}

// The second argument is the style of the connection's date order.
static bool is_date_kernel(Call *call) {
    EACH_ROW (row, call) {
        Value date, text = vector_get(&call->args[0], row);
        Cast cast = {DATETIME, ARG(call, 1, int32_t)[row], NULL};
        RESULT(call, int32_t)
        [row] = !text.null && trim_blanks(text.text).len && !tsql_cast_value(cast, &text, &date);
    }
    return true;
}

static bool build_is_date(Typer *t, Invocation call, const Expr **out) {
    APPEND(t->arena, &call.args, tsql_int(t, tsql_order_style(t->dates.order), call.pos));
    *out = tsql_call(t, &call.builtin->function, TYPE(INT32), call.args, call.pos);
    return true;
}

static bool build_clock(Typer *t, Invocation call, const Expr **out) {
    const Expr *now = expr_constant(t->arena, value_integer(TYPE(TIMESTAMP), t->now_us), call.pos);
    return tsql_convert(t, now, call.builtin->type, call.pos, out);
}

#define FROM_PARTS(title, first) \
    { title, .kernel = from_parts_kernel, .variant = (first) }
#define FLAVORED(name, bits) .type = {TYPE_##name, .flavor = (bits)}

const Builtin tsql_date_makers[] = {
    {{.name = "GETDATE"}, "", FLAVORED(TIMESTAMP, FLAVOR_DATETIME), .build = build_clock},
    {{.name = "GETUTCDATE"}, "", FLAVORED(TIMESTAMP, FLAVOR_DATETIME), .build = build_clock},
    {{.name = "CURRENT_TIMESTAMP"}, "", FLAVORED(TIMESTAMP, FLAVOR_DATETIME), .build = build_clock},
    {{.name = "CURRENT_DATE"}, "", GIVES(DATE), .build = build_clock},
    {{.name = "SYSDATETIME"}, "", GIVES(TIMESTAMP), .build = build_clock},
    {{.name = "SYSUTCDATETIME"}, "", GIVES(TIMESTAMP), .build = build_clock},
    {{.name = "SYSDATETIMEOFFSET"}, "", FLAVORED(STRING, FLAVOR_OFFSET_7), .build = build_clock},
    {{"EOMONTH", .kernel = month_end_kernel}, "d|i", GIVES(DATE)},
    {FROM_PARTS("DATEFROMPARTS", YEAR), "iii", GIVES(DATE)},
    {FROM_PARTS("SMALLDATETIMEFROMPARTS", YEAR), "iiiii",
     FLAVORED(TIMESTAMP, FLAVOR_SMALLDATETIME)},
    {FROM_PARTS("DATETIMEFROMPARTS", YEAR), "iiiiiii", FLAVORED(TIMESTAMP, FLAVOR_DATETIME)},
    {FROM_PARTS("DATETIME2FROMPARTS", YEAR), "iiiiiiii", GIVES(TIMESTAMP),
     .build = build_with_digits},
    {FROM_PARTS("DATETIMEOFFSETFROMPARTS", YEAR), "iiiiiiiiii", FLAVORED(STRING, FLAVOR_OFFSET_7),
     .build = build_with_digits},
    {FROM_PARTS("TIMEFROMPARTS", HOUR), "iiiii", FLAVORED(INT64, FLAVOR_TIME_7),
     .build = build_with_digits},
    {{"ISDATE", .kernel = is_date_kernel, .sees_null = true, .safe = true},
     "s",
     .build = build_is_date},
    {.parameters = NULL},
};
