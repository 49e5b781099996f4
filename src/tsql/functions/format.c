// Numbers and times to and from text, by other rules than those of CAST.
#include <math.h>

#include "convert/parse.h"
#include "convert/pattern.h"
#include "convert/tsql_field.h"
#include "tsql/cast.h"
#include "tsql/functions/date.h"

static bool check_culture(Call *call, size_t index, size_t row) {
    if (call->arg_count <= index) return true;
    Str culture = call_text(call, index, row);
    return words_contain("en-US en", culture, true) ||
           FAIL(call->diag, E_UNSUPPORTED, NOWHERE,
                "tarn does not support the culture %s, only en-US", diag_show(culture).text);
}

static bool format_by_pattern(Builder *out, const Value *value, Str pattern) {
    if (tsql_is_time(value->type))
        return pattern_format_timespan(out, (int64_t)value->integer, pattern);
    if (!tsql_is_temporal(value->type)) return pattern_format_number(out, value, pattern, EN_US);
    return pattern_format_moment(out, tsql_moment(value), tsql_is_offset(value->type), pattern,
                                 EN_US);
}

// A pattern that .NET refuses gives null.
static bool format_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Value value = vector_get(&call->args[0], row);
        TRY(check_culture(call, 2, row));
        text.len = 0;
        if (format_by_pattern(&text, &value, call_text(call, 1, row))) {
            tsql_take_text(call, row, &text);
        } else {
            vector_set_null(&call->result, row);
        }
    }
    return true;
}

static bool build_format(Typer *t, Invocation call, const Expr **out) {
    Type type = call.args.items[0]->type;
    if (type.kind == TYPE_BOOL || (!tsql_is_numeric(type) && !tsql_is_temporal(type))) {
        return tsql_wrong_argument(t, "FORMAT", call.args.items[0]);
    }
    *out = tsql_call(t, &call.builtin->function, call.builtin->type, call.args, call.pos);
    return true;
}

// .NET's parsers take thousands, and a weekday before a date, but no empty text.
static bool parse_as_dotnet(Cast cast, Str text, Value *out) {
    text = trim_blanks(text);
    *out = (Value){.type = cast.to};
    TRY(text.len);
    if (tsql_is_money(cast.to)) return !tsql_parse_number(text, out);
    if (type_is_real(cast.to)) {
        return parse_succeeded(parse_real(text, cast.to, NUMBER_THOUSANDS, &out->real)) &&
               isfinite(out->real);
    }
    if (type_is_integer(cast.to) && !tsql_is_time(cast.to) &&
        parse_integer(text, cast.to, &out->integer) == PARSE_OK) {
        return true;
    }
    if (tsql_is_exact(cast.to)) {
        ParseResult result = parse_decimal(text, tsql_as_decimal(cast.to),
                                           NUMBER_THOUSANDS | NUMBER_HALF_AWAY, &out->integer);
        return (tsql_is_whole(cast.to) ? result == PARSE_OK : parse_succeeded(result)) &&
               out->integer >= tsql_least(cast.to) && out->integer <= tsql_most(cast.to);
    }
    for (size_t day = 0; day < COUNT_OF(weekday_names); day++) {
        size_t size = strlen(weekday_names[day]);
        if (!str_starts_with(text, str_from(weekday_names[day]))) continue;
        text = str_slice(text, size + (text.len > size && text.ptr[size] == ','), text.len);
    }
    Moment moment;
    return !tsql_parse_moment(text, "mdy", false, &moment) && !tsql_cast_moment(cast, moment, out);
}

enum { STRICT, TRYING };

static bool parse_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    Cast cast = {call->result.type, NO_STYLE, &buffer};
    EACH_ROW (row, call) {
        Value value;
        TRY(check_culture(call, 1, row));
        if (parse_as_dotnet(cast, call_text(call, 0, row), &value)) {
            tsql_set_value(call, row, &value);
        } else if (call->function->variant == TRYING) {
            vector_set_null(&call->result, row);
        } else {
            return FAIL(call->diag, E_CANNOT_PARSE, NOWHERE, "cannot parse %s as %s",
                        diag_show(call_text(call, 0, row)).text, TYPE_NAME(call->arena, cast.to));
        }
    }
    return true;
}

static bool build_parse(Typer *t, Invocation call, const Expr **out) {
    if (!tsql_is_numeric(call.node->type) && !tsql_is_temporal(call.node->type)) {
        return FAIL(t->diag, E_ARGUMENT_TYPE, call.pos, "%s gives only numbers, dates and times",
                    call.builtin->function.name);
    }
    *out = tsql_call(t, &call.builtin->function, type_nullable(call.node->type, true), call.args,
                     call.pos);
    return true;
}

static bool is_numeric_text(Str text) {
    Value as_real = {.type = TYPE(DOUBLE)}, as_money = {.type = MONEY};
    return without_trailing_blanks(text).len &&
           (!tsql_parse_number(text, &as_real) || !tsql_parse_number(text, &as_money));
}

static bool is_numeric_kernel(Call *call) {
    Type type = call->args[0].type;
    EACH_ROW (row, call) {
        RESULT(call, int32_t)
        [row] =
            !vector_is_null(&call->args[0], row) &&
            (tsql_is_text(type) ? is_numeric_text(call_text(call, 0, row)) : tsql_is_numeric(type));
    }
    return true;
}

static void add_padded(Builder *out, double real, int width, int places) {
    Int128 units;
    if (!(fabs(real) * (double)(int64_t)power_of_ten(places) < 0x1p48) ||
        !tsql_real_to_exact(fabs(real), DECIMAL(MOST_PRECISION, places), ROUND_HALF_AWAY, &units)) {
        builder_format(out, "%*.*f", width, places, real);
        return;
    }
    char text[1 + FORMAT_BYTES] = {'-'};
    const char *start = text + !signbit(real),
               *end = format_decimal(text + 1, units, places, false);
    size_t blanks = (size_t)MAX(width - (end - start), 0);
    memset(builder_reserve(out, blanks), ' ', blanks);
    out->len += blanks;
    builder_add(out, (Str){start, (size_t)(end - start)});
}

// The places give way to the whole part, and asterisks stand for what does not fit even then.
static void add_fixed_width(Builder *out, double real, int width, int places) {
    enum { MOST_PLACES = 16 };
    for (places = MIN(places, MOST_PLACES); places >= 0; places--) {
        out->len = 0;
        add_padded(out, real, width, places);
        if (out->len == (size_t)width) return;
    }
    memset(out->ptr, '*', out->len = (size_t)width);
}

static bool str_kernel(Call *call) {
    enum { USUAL_WIDTH = 10 };
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        int width = call->arg_count > 1 ? ARG(call, 1, int32_t)[row] : USUAL_WIDTH;
        int places = call->arg_count > 2 ? ARG(call, 2, int32_t)[row] : 0;
        if (width < 1 || width > MOST_BYTES || places < 0) {
            vector_set_null(&call->result, row);
            continue;
        }
        add_fixed_width(&text, ARG(call, 0, double)[row], width, places);
        call_set_text(call, row, builder_str(&text));
    }
    return true;
}

const Builtin tsql_format_functions[] = {
    {{"FORMAT", .kernel = format_kernel},
     "vs|s",
     GIVES_TEXT(0, MOST_BYTES / 2),
     .build = build_format},
    {{"PARSE", .kernel = parse_kernel, .variant = STRICT}, "s|s", .build = build_parse},
    {{"TRY_PARSE", .kernel = parse_kernel, .variant = TRYING}, "s|s", .build = build_parse},
    {{"ISNUMERIC", .kernel = is_numeric_kernel, .sees_null = true, .safe = true},
     "v",
     GIVES(INT32)},
    {SAFE("STR", str_kernel, 0), "f|ii", GIVES_TEXT(FLAVOR_NARROW, MOST_BYTES)},
    {.parameters = NULL},
};
