// CAST and CONVERT over vectors.
#include <float.h>
#include <stdlib.h>

#include "expr/narrow.h"
#include "expr/shelf.h"
#include "tsql/cast.h"
#include "tsql/date_text.h"
#include "tsql/functions/date.h"
#include "tsql/typing.h"

enum { STRICT, TRYING };

bool tsql_style_exists(Type from, Type to, int style) {
    Type other = tsql_is_text(from) ? to : from;
    if (tsql_is_temporal(other)) return tsql_is_date_style(style);
    if (other.kind == TYPE_BINARY) return style >= 0 && style <= 2;
    return !type_is_real(from) || (style >= 0 && style <= 3) || style == 126;
}

static bool cast_failed(Call *call, ErrorCode failure, const Value *from) {
    bool out_of_range = failure == E_OVERFLOW || failure == E_SMALL_OVERFLOW ||
                        failure == E_TEXT_OVERFLOW || failure == E_DATE_RANGE;
    diag_set(call->diag, failure, NOWHERE,
             out_of_range ? "arithmetic overflow: %s is out of the range of %s"
                          : "cannot convert %s to %s",
             tsql_show(call->arena, from).text, TYPE_NAME(call->arena, call->result.type));
    if (failure == E_TEXT_OVERFLOW && call->result.type.kind < TYPE_INT32)
        diag_number(call->diag, 244);
    if (!out_of_range) diag_hint(call->diag, "TRY_CAST gives null for what does not convert.");
    return false;
}

static bool cast_each_value(Call *call) {
    Builder text = {.arena = call->arena};
    Cast cast = {call->result.type, NO_STYLE, &text};
    const Vector *values = &call->args[0];
    Converter *convert = tsql_converter(values->type, cast.to);
    bool from_cells = type_has_cells(values->type);
    Value from = {.type = values->type}, to = {.type = cast.to};
    EACH_ROW (row, call) {
        if (call->arg_count > 1 && ARG(call, 1, int32_t)[row] != cast.style) {
            cast.style = ARG(call, 1, int32_t)[row];
            if (!tsql_style_exists(from.type, cast.to, cast.style)) {
                return FAIL(call->diag, E_UNSUPPORTED, NOWHERE,
                            "tarn does not support style %d here", cast.style);
            }
        }
        if (from_cells) {
            from.text = vector_text(values, row);
        } else if (type_is_real(from.type)) {
            from.real = vector_get(values, row).real;
        } else {
            from.integer = vector_integer(values, row);
        }
        text.len = 0;
        ErrorCode failure = convert(cast, &from, &to);
        if (failure && call->function->variant == STRICT) return cast_failed(call, failure, &from);
        to.null = failure;
        if (!failure && type_has_cells(cast.to)) {
            call_take_or_copy(call, row, to.text, &text);
        } else {
            tsql_set_value(call, row, &to);
        }
    }
    return true;
}

// The quick ways below give false, with no diagnostic, to leave the vector to `cast_each_value`.

static bool rescale(Call *call) {
    Type from = call->args[0].type, to = call->result.type;
    int digits = to.scale - from.scale;
    size_t rows = call->rows;
    int64_t out[BATCH_ROWS];
    const int64_t *values = narrow_load(&call->args[0], rows, out);
    TRY(values && abs(digits) <= 18);
    int64_t unit = (int64_t)power_of_ten(abs(digits));
    if (to.kind == TYPE_BOOL) {
        for (size_t row = 0; row < rows; row++) out[row] = values[row] != 0;
    } else if (digits >= 0) {
        TRY(narrow_within(&call->result, rows, values, -INT64_MAX / unit, INT64_MAX / unit));
        for (size_t row = 0; row < rows; row++) out[row] = (int64_t)((uint64_t)values[row] * unit);
    } else if (tsql_cast_rounds(from, to)) {
        for (size_t row = 0; row < rows; row++) out[row] = narrow_round(values[row], unit);
    } else {
        for (size_t row = 0; row < rows; row++) out[row] = values[row] / unit;
    }
    TRY(narrow_within(&call->result, rows, out, tsql_least(to), tsql_most(to)));
    narrow_store(&call->result, rows, out);
    return true;
}

static bool to_reals(Call *call) {
    double room[BATCH_ROWS], most = call->result.type.kind == TYPE_FLOAT ? FLT_MAX : DBL_MAX;
    const double *reals = narrow_load_reals(&call->args[0], call->rows, room);
    TRY(reals);
    for (size_t row = 0; row < call->rows; row++) {
        if (UNLIKELY(!(fabs(reals[row]) <= most))) TRY(vector_is_null(&call->result, row));
    }
    narrow_store_reals(&call->result, call->rows, reals);
    return true;
}

static bool reals_to_exact(Call *call) {
    Type to = call->result.type, digits = tsql_as_decimal(to);
    Rounding rounding = tsql_cast_rounds(TYPE(DOUBLE), to) ? ROUND_HALF_AWAY : ROUND_TO_ZERO;
    double room[BATCH_ROWS];
    const double *reals = narrow_load_reals(&call->args[0], call->rows, room);
    int64_t out[BATCH_ROWS] = {0};
    EACH_ROW (row, call) {
        Int128 n = reals[row] != 0;
        if (to.kind != TYPE_BOOL) TRY(tsql_real_to_exact(reals[row], digits, rounding, &n));
        TRY((out[row] = (int64_t)n) == n);
    }
    TRY(narrow_within(&call->result, call->rows, out, tsql_least(to), tsql_most(to)));
    narrow_store(&call->result, call->rows, out);
    return true;
}

static bool between_times(Call *call) {
    TRY(call->arg_count == 1 && !tsql_is_offset(call->result.type));
    int64_t us[BATCH_ROWS];
    EACH_ROW (row, call) us[row] = moment_argument(call, 0, row).us;
    return tsql_fit_times(us, call->rows, &call->result);
}

static bool cast_quickly(Call *call);

// By way of the days, as reals.
static bool times_to_numbers(Call *call) {
    double days[BATCH_ROWS] = {0};
    bool is_whole = tsql_is_whole(call->result.type);
    EACH_ROW (row, call) days[row] = tsql_days_of(ARG(call, 0, int64_t)[row], is_whole);
    Call of_days = *call;
    of_days.args = &(Vector){TYPE(DOUBLE), days, call->result.valid};
    return cast_quickly(&of_days);
}

static bool days_to_times(Call *call) {
    int64_t us[BATCH_ROWS];
    const int64_t *days = narrow_load(&call->args[0], call->rows, us);
    TRY(days && narrow_within(&call->result, call->rows, days, -MOST_DAYS, MOST_DAYS));
    EACH_ROW (row, call) us[row] = BASE_DATE_US + days[row] * DAY_US;
    return tsql_fit_times(us, call->rows, &call->result);
}

static bool cast_quickly(Call *call) {
    Type from = call->args[0].type, to = call->result.type;
    if (tsql_is_datetime(from) && tsql_is_numeric(to)) return times_to_numbers(call);
    if (type_is_integer(from) && !tsql_is_temporal(from) && tsql_is_datetime(to))
        return days_to_times(call);
    if (tsql_is_temporal(from) && tsql_is_temporal(to)) return between_times(call);
    TRY(tsql_is_numeric(from) && tsql_is_numeric(to));
    return (type_is_real(to) ? to_reals : type_is_real(from) ? reals_to_exact : rescale)(call);
}

static bool cast_kernel(Call *call) { return cast_quickly(call) || cast_each_value(call); }

const Function tsql_strict_cast = {.name = "CAST", .kernel = cast_kernel, .variant = STRICT};
const Function tsql_safe_cast = {"CAST", .kernel = cast_kernel, .variant = STRICT, .safe = true};
const Function tsql_date_cast = {"CAST", .kernel = cast_kernel, .variant = STRICT, .safe = true,
                                 .monotone = true};
const Function tsql_trying_cast = {"TRY_CAST", .kernel = cast_kernel, .variant = TRYING,
                                   .safe = true};
