// The kernel of every cast among numbers, chars, bools and enumerations that can lose something.
#include <math.h>

#include "expr/decimal.h"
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

static void cast_to_real(Call *call) {
    const Vector *from = &call->args[0];
    EACH_ROW (row, call) {
        // A long double holds any 64-bit integer, so nothing is rounded twice.
        long double real = type_is_real(from->type) ? real_at(from, row)
                           : from->type.kind == TYPE_DECIMAL
                               ? decimal_to_real(vector_decimal(from, row))
                               : (long double)vector_integer(from, row);
        if (call->result.type.kind == TYPE_FLOAT) {
            RESULT(call, float)[row] = (float)real;
        } else {
            RESULT(call, double)[row] = (double)real;
        }
    }
}

// Adding and taking away 1.5 * 2^52 rounds a smaller number to even.
#define WHOLE_FROM_DOUBLE(T, limit)                                             \
    EACH_ROW (row, call) {                                                      \
        double real = ARG(call, 0, double)[row];                                \
        TRY(fabs(real) < (limit));                                              \
        RESULT(call, T)[row] = (T)(rounds ? real + 0x1.8p52 - 0x1.8p52 : real); \
    }                                                                           \
    return true

// The most used casts, of values that are well in range. False if the general way must do it.
static bool cast_quickly(Call *call) {
    enum { FROM = TYPE_KINDS };
    bool rounds = call->function->variant == CAST_ROUNDING;
    switch (FROM * call->args[0].type.kind + call->result.type.kind) {
    case FROM *TYPE_DOUBLE + TYPE_INT32: WHOLE_FROM_DOUBLE(int32_t, INT32_MAX);
    case FROM *TYPE_DOUBLE + TYPE_INT64: WHOLE_FROM_DOUBLE(int64_t, 0x1p51);
    case FROM *TYPE_INT64 + TYPE_INT32:
        EACH_ROW (row, call) {
            int64_t n = ARG(call, 0, int64_t)[row];
            TRY((RESULT(call, int32_t)[row] = (int32_t)n) == n);
        }
        return true;
    case FROM *TYPE_ENUM + TYPE_INT32: return same_bytes(call);
    case FROM *TYPE_INT64 + TYPE_DOUBLE:
        EACH_ROW (row, call) RESULT(call, double)[row] = (double)ARG(call, 0, int64_t)[row];
        return true;
    default: return false;
    }
}

static bool cast(Call *call) {
    if (cast_quickly(call)) return true;
    Type to = call->result.type;
    if (type_is_real(to)) {
        cast_to_real(call);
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
