// AT TIME ZONE, and the functions that set a time's offset.
#include <stdlib.h>

#include "base/pack.h"
#include "convert/parse.h"
#include "convert/time_zone.h"
#include "tsql/functions/date.h"

// Text such as +05:30 is read as the end of a time.
static bool parse_offset(Str text, int *minutes) {
    char time[FORMAT_BYTES] = "00:00";
    size_t start = strlen(time);
    TRY(text.len && text.len <= strlen("+00:00") && strchr("+-Z", text.ptr[0]));
    memcpy(time + start, text.ptr, text.len);
    Moment moment;
    TRY(!tsql_parse_moment((Str){time, start + text.len}, "ymd", false, &moment));
    *minutes = moment.offset_minutes;
    return true;
}

static bool offset_argument(Call *call, size_t row, int *minutes) {
    Value offset = vector_get(&call->args[1], row);
    bool is_text = tsql_is_text(offset.type);
    if (!is_text) *minutes = (int)offset.integer;
    if (is_text ? parse_offset(trim_blanks(offset.text), minutes)
                : llabs(*minutes) <= MOST_OFFSET_MINUTES)
        return true;
    diag_set(call->diag, E_BAD_OFFSET, NOWHERE, "%s cannot take the offset %s",
             call->function->name, tsql_show(call->arena, &offset).text);
    diag_hint(call->diag, "Give '+05:30' or a number of minutes, within 14 hours of UTC.");
    return false;
}

enum { KEEPS_INSTANT, KEEPS_CLOCK };

static bool offset_kernel(Call *call) {
    Str known = {0};
    int minutes = 0;
    EACH_ROW (row, call) {
        Str offset = vector_item(&call->args[1], row);
        if (!known.len || !str_equal(offset, known)) TRY(offset_argument(call, row, &minutes));
        known = offset;
        Moment from = moment_argument(call, 0, row), to = {from.us, minutes};
        if (call->function->variant == KEEPS_INSTANT)
            to.us = moment_utc(from) + to.offset_minutes * MINUTE_US;
        TRY(set_moment(call, row, true, to));
    }
    return true;
}

static Type zoned_type(const Expr *time) {
    return tsql_datetimeoffset(tsql_fraction_digits(time->type));
}

static bool build_offset(Typer *t, Invocation call, const Expr **out) {
    const Expr **offset = &call.args.items[1];
    if (!tsql_is_text((*offset)->type))
        TRY(tsql_convert(t, *offset, TYPE(INT32), call.pos, offset));
    *out =
        tsql_call(t, &call.builtin->function, zoned_type(call.args.items[0]), call.args, call.pos);
    return true;
}

// A time without an offset is taken to be the zone's already.
static bool zone_kernel(Call *call) {
    const TimeZone *zone = NULL;
    Str known = {0};
    bool zoned = tsql_is_offset(call->args[0].type);
    EACH_ROW (row, call) {
        Str name = without_trailing_blanks(call_text(call, 1, row));
        if (!zone || !str_equal(name, known)) TRY(time_zone_find(known = name, &zone, call->diag));
        Moment from = moment_argument(call, 0, row);
        TRY(set_moment(
            call, row, true,
            zoned ? time_zone_at_utc(zone, moment_utc(from)) : time_zone_at_local(zone, from.us)));
    }
    return true;
}

bool tsql_at_time_zone(Typer *t, const Node *node, const Expr **out) {
    static const Function at_time_zone = {.name = "AT TIME ZONE", .kernel = zone_kernel};
    const Expr *time, *zone;
    TRY(tsql_operand(t, node->operands.items[0], &time) &&
        tsql_operand(t, node->operands.items[1], &zone) && tsql_to_text(t, zone, &zone));
    if (time->type.kind == TYPE_NULL) TRY(tsql_convert(t, time, TYPE(TIMESTAMP), node->pos, &time));
    if (time->type.kind != TYPE_TIMESTAMP && !tsql_is_offset(time->type)) {
        return tsql_wrong_argument(t, at_time_zone.name, time);
    }
    *out = tsql_call(t, &at_time_zone, zoned_type(time), EXPRS(t->arena, time, zone), node->pos);
    return true;
}

const Builtin tsql_zone_functions[] = {
    {{"SWITCHOFFSET", .kernel = offset_kernel, .variant = KEEPS_INSTANT},
     "ov",
     .build = build_offset},
    {{"TODATETIMEOFFSET", .kernel = offset_kernel, .variant = KEEPS_CLOCK},
     "dv",
     .build = build_offset},
    {.parameters = NULL},
};
