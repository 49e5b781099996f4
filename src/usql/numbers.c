// The kernel of every cast among numbers, chars, bools and enumerations that can lose something.
#include <math.h>

#include "expr/decimal.h"
#include "expr/narrow.h"
#include "usql/kernels.h"

typedef enum { CAST_WRAPPING, CAST_CHECKED, CAST_ROUNDING } CastMode;

// A real becomes a decimal by way of this many significant digits.
enum { FLOAT_DIGITS = 7, DOUBLE_DIGITS = 15 };

static double real_at(const Vector *v, size_t row) {
    return v->type.kind == TYPE_FLOAT ? ((float *)v->data)[row] : ((double *)v->data)[row];
}

// C# leaves the result for a real out of range open. This is what .NET gives on x64.
static Int128 wrap_real(double real, Type to) {
    if (to.kind == TYPE_UINT64 && real >= 0x1p63) return real < 0x1p64 ? (uint64_t)real : 0;
    if (type_width(to) == sizeof(int64_t) || to.kind == TYPE_UINT32) {
        return fabs(real) < 0x1p63 ? (int64_t)real : INT64_MIN;
    }
    return fabs(real) < 0x1p31 ? (int32_t)real : INT32_MIN;
}

static bool whole_from_real(double real, CastMode mode, Type to, Int128 *out) {
    if (mode == CAST_WRAPPING) {
        *out = wrap_real(real, to);
        return true;
    }
    TRY(fabs(real) < 0x1p100);
    *out = (Int128)(mode == CAST_ROUNDING ? nearbyint(real) : real);
    return true;
}

// The unscaled result, before its range is checked.
static bool exact_at(const Vector *from, size_t row, CastMode mode, Type to, Int128 *out) {
    bool to_decimal = to.kind == TYPE_DECIMAL;
    if (type_is_real(from->type)) {
        int digits = from->type.kind == TYPE_FLOAT ? FLOAT_DIGITS : DOUBLE_DIGITS;
        return to_decimal ? decimal_from_real(real_at(from, row), digits, to, ROUND_HALF_EVEN, out)
                          : whole_from_real(real_at(from, row), mode, to, out);
    }
    Decimal number = vector_decimal(from, row);
    *out = number.unscaled;
    if (number.scale == to.scale) return true;
    Rounding rounding = to_decimal || mode == CAST_ROUNDING ? ROUND_HALF_EVEN : ROUND_TO_ZERO;
    return decimal_rescale(number, DECIMAL(38, to.scale), rounding, out);
}

static void exact_to_real(Call *call) {
    const Vector *from = &call->args[0];
    EACH_ROW (row, call) {
        Decimal n = vector_decimal(from, row);
        if (call->result.type.kind == TYPE_DOUBLE) {
            RESULT(call, double)[row] = decimal_to_real(n);
        } else {
            // An integer is rounded only once.
            bool is_decimal = from->type.kind == TYPE_DECIMAL;
            RESULT(call, float)[row] = is_decimal ? (float)decimal_to_real(n) : (float)n.unscaled;
        }
    }
}

// Adding and taking away 1.5 * 2^52 rounds a smaller number to even.
static const int64_t *whole_from_reals(const Call *call, int64_t out[BATCH_ROWS]) {
    double room[BATCH_ROWS];
    const double *reals = narrow_load_reals(&call->args[0], call->rows, room);
    double shift = call->function->variant == CAST_ROUNDING ? 0x1.8p52 : 0;
    for (size_t row = 0; row < call->rows; row++) {
        bool is_small = fabs(reals[row]) < 0x1p51;
        if (UNLIKELY(!is_small) && !vector_is_null(&call->result, row)) return NULL;
        out[row] = is_small ? (int64_t)(reals[row] + shift - shift) : 0;
    }
    return out;
}

// Casts values that are well in range. False if the general way must do it.
static bool cast_quickly(Call *call) {
    const Vector *from = &call->args[0];
    Type to = call->result.type;
    if (type_is_real(to)) {
        double room[BATCH_ROWS];
        const double *reals = narrow_load_reals(from, call->rows, room);
        if (reals) narrow_store_reals(&call->result, call->rows, reals);
        return reals;
    }
    TRY(to.kind != TYPE_DECIMAL && !from->type.scale);
    int64_t room[BATCH_ROWS];
    bool from_real = type_is_real(from->type);
    const int64_t *values =
        from_real ? whole_from_reals(call, room) : narrow_load(from, call->rows, room);
    TRY(values);
    if (from_real || call->function->variant != CAST_WRAPPING)
        TRY(narrow_within(&call->result, call->rows, values, type_min(to), type_max(to)));
    narrow_store(&call->result, call->rows, values);
    return true;
}

static bool cast(Call *call) {
    if (cast_quickly(call)) return true;
    Type to = call->result.type;
    if (type_is_real(to)) {
        exact_to_real(call);
        return true;
    }
    CastMode mode = call->function->variant;
    Int128 least = type_min(to), most = type_max(to), n;
    EACH_ROW (row, call) {
        if (!exact_at(&call->args[0], row, mode, to, &n) ||
            (mode != CAST_WRAPPING && (n < least || n > most))) {
            return THROW(call, E_OVERFLOW, "overflow: %s is outside the range of %s",
                         call_show(call, 0, row), type_name(to));
        }
        vector_set_integer(&call->result, row, n);
    }
    return true;
}

const Function wrapping_cast = {"cast", .kernel = cast, .variant = CAST_WRAPPING, .safe = true};
const Function checked_cast = {"cast", .kernel = cast, .variant = CAST_CHECKED};
const Function rounding_cast = {"Convert", .kernel = cast, .variant = CAST_ROUNDING};
