// CAST and CONVERT over vectors.
#include "expr/narrow.h"
#include "tsql/cast.h"
#include "tsql/date_text.h"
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
        tsql_set_value(call, row, &to);
    }
    return true;
}

// The quick ways below give false, with no diagnostic, to leave the vector to `cast_each_value`.

static bool rescale(Call *call, const int64_t *values) {
    Type from = call->args[0].type, to = call->result.type;
    int digits = to.scale - from.scale;
    TRY(to.kind != TYPE_BOOL && MAX(digits, -digits) <= 18);
    int64_t unit = (int64_t)power_of_ten(MAX(digits, -digits)), out[BATCH_ROWS];
    int64_t least = (int64_t)MAX(tsql_least(to), INT64_MIN),
            most = (int64_t)MIN(tsql_most(to), INT64_MAX);
    bool rounds = tsql_cast_rounds(from, to);
    for (size_t row = 0; row < call->rows; row++) {
        int64_t n = values[row];
        bool lost = digits >= 0 && __builtin_mul_overflow(n, unit, &n);
        if (digits < 0) n = rounds ? narrow_round(n, unit) : n / unit;
        if (UNLIKELY(lost || n < least || n > most)) TRY(vector_is_null(&call->result, row));
        out[row] = n;
    }
    narrow_store(&call->result, call->rows, out);
    return true;
}

// Doubles hold both numbers exactly, so their quotient is the nearest.
static bool divide_to_doubles(Call *call, const int64_t *values) {
    const int64_t most = INT64_C(1) << 53;
    double unit = (double)power_of_ten(call->args[0].type.scale);
    TRY(unit <= (double)most);
    for (size_t row = 0; row < call->rows; row++) {
        if (UNLIKELY(values[row] > most || values[row] < -most))
            TRY(vector_is_null(&call->result, row));
        RESULT(call, double)[row] = (double)values[row] / unit;
    }
    return true;
}

static bool cast_quickly(Call *call) {
    Type from = call->args[0].type, to = call->result.type;
    if (from.kind == TYPE_TIMESTAMP && to.kind == TYPE_DATE) {
        EACH_ROW (row, call)
            RESULT(call, int32_t)[row] = days_from_timestamp(ARG(call, 0, int64_t)[row]);
        return true;
    }
    TRY(tsql_is_exact(from) && (tsql_is_exact(to) || to.kind == TYPE_DOUBLE));
    int64_t room[BATCH_ROWS];
    const int64_t *values = narrow_load(&call->args[0], call->rows, room);
    return values && (to.kind == TYPE_DOUBLE ? divide_to_doubles : rescale)(call, values);
}

static bool cast_kernel(Call *call) { return cast_quickly(call) || cast_each_value(call); }

const Function tsql_strict_cast = {.name = "CAST", .kernel = cast_kernel, .variant = STRICT};
const Function tsql_safe_cast = {"CAST", .kernel = cast_kernel, .variant = STRICT, .safe = true};
const Function tsql_trying_cast = {"TRY_CAST", .kernel = cast_kernel, .variant = TRYING,
                                   .safe = true};
