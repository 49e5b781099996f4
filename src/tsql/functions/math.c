// Mathematical functions. Those that take any number keep its kind and its scale.
#include <math.h>
#include <stdlib.h>

#include "expr/decimal.h"
#include "expr/narrow.h"
#include "tsql/builtin.h"
#include "tsql/cast.h"

static Type same_type(Exprs args) { return args.items[0]->type; }

static Type whole_type(Exprs args) {
    Type type = same_type(args);
    if (!tsql_is_money(type)) type.scale = 0;
    return type;
}

static Type widest_type(Exprs args) {
    Type type = same_type(args);
    if (type.kind == TYPE_DECIMAL && !tsql_is_money(type)) type.precision = MOST_PRECISION;
    return type;
}

static Type angle_type(Exprs args) {
    Type type = widest_type(args);
    if (type.precision == MOST_PRECISION) type.scale = 18;
    return type;
}

typedef struct {
    Int128 least, most;
} Limits;

// Those of a real are not used.
static Limits limits_of(Type type) { return (Limits){tsql_least(type), tsql_most(type)}; }

static inline bool set_exact(Call *call, size_t row, Limits limits, Int128 n) {
    if (n < limits.least || n > limits.most) return tsql_overflow(call);
    vector_set_integer(&call->result, row, n);
    return true;
}

// Converts to the result's type as CAST does.
static bool set_any_real(Call *call, size_t row, double real) {
    if (isnan(real)) {
        return FAIL(call->diag, E_DOMAIN, NOWHERE, "%s is not defined for this argument",
                    call->function->name);
    }
    Value from = value_real(TYPE(DOUBLE), real), to;
    if (tsql_cast_value((Cast){.to = call->result.type}, &from, &to)) return tsql_overflow(call);
    vector_set(&call->result, row, &to);
    return true;
}

SPECIALIZED bool set_real(Call *call, size_t row, double real) {
    TypeKind kind = call->result.type.kind;
    if (kind == TYPE_DOUBLE && isfinite(real)) {
        RESULT(call, double)[row] = real;
    } else if ((kind == TYPE_INT32 || kind == TYPE_INT64) && fabs(real) < 0x1p31) {
        vector_set_integer(&call->result, row, (int32_t)real);
    } else {
        return set_any_real(call, row, real);
    }
    return true;
}

SPECIALIZED double real_argument(const Call *call, size_t index, size_t row) {
    const Vector *v = &call->args[index];
    if (v->type.kind == TYPE_INT32) return ARG(call, index, int32_t)[row];
    return type_is_real(v->type) ? ARG(call, index, double)[row]
                                 : decimal_to_real(vector_decimal(v, row));
}

enum { ABSOLUTE, SIGN };

// False, with no diagnostic, if a value needs more care.
static bool narrow_signs(Call *call, bool absolute) {
    Type type = call->result.type;
    int64_t out[BATCH_ROWS];
    const int64_t *n = narrow_load(&call->args[0], call->rows, out);
    TRY(n && type.scale <= 18);
    TRY(narrow_within(&call->result, call->rows, n, -MIN(tsql_most(type), INT64_MAX), INT64_MAX));
    int64_t one = (int64_t)power_of_ten(type.scale);
    for (size_t row = 0; row < call->rows; row++)
        out[row] = (int64_t)(((n[row] > 0) - (n[row] < 0)) * (uint64_t)(absolute ? n[row] : one));
    narrow_store(&call->result, call->rows, out);
    return true;
}

static bool sign_kernel(Call *call) {
    Type type = call->result.type;
    bool absolute = call->function->variant == ABSOLUTE;
    if (type_is_real(type)) {
        EACH_ROW (row, call) {
            double x = ARG(call, 0, double)[row];
            TRY(set_real(call, row, absolute ? fabs(x) : (x > 0) - (x < 0)));
        }
    } else if (!narrow_signs(call, absolute)) {
        Limits limits = limits_of(type);
        EACH_ROW (row, call) {
            Int128 n = vector_integer(&call->args[0], row);
            TRY(set_exact(call, row, limits,
                          ((n > 0) - (n < 0)) * (absolute ? n : power_of_ten(type.scale))));
        }
    }
    return true;
}

static double round_real(double x, int places, Rounding rounding) {
    bool is_near = places >= -18 && places <= 18;
    double unit =
        is_near ? (double)(int64_t)power_of_ten(abs(places)) : pow(10, fabs((double)places));
    double scaled = places < 0 ? x / unit : x * unit;
    if (!(fabs(scaled) < 0x1p52)) return x;
    double whole = rounding == ROUND_FLOOR     ? floor(scaled)
                   : rounding == ROUND_CEILING ? ceil(scaled)
                   : rounding == ROUND_TO_ZERO ? trunc(scaled)
                                               : round(scaled);
    return whole == 0 ? 0 : places < 0 ? whole * unit : whole / unit;
}

// For exact numbers of 64 bits, to the same place in each row. False, with no diagnostic, if not.
static bool narrow_rounding(Call *call) {
    Type from = call->args[0].type, to = call->result.type;
    size_t rows = call->rows;
    TRY(!type_is_real(to) && call->arg_count < 3 && rows);
    int64_t places = call->arg_count > 1 ? ARG(call, 1, int32_t)[0] : 0, out[BATCH_ROWS];
    for (size_t row = 0; call->arg_count > 1 && row < rows; row++)
        TRY(ARG(call, 1, int32_t)[row] == places);
    TRY(places <= to.scale && from.scale - places <= 18);
    const int64_t *n = narrow_load(&call->args[0], rows, out);
    TRY(n && narrow_within(&call->result, rows, n, INT64_MIN / 2, INT64_MAX / 2));
    int64_t unit = (int64_t)power_of_ten((int)(from.scale - places));
    uint64_t kept_unit = (uint64_t)power_of_ten((int)(to.scale - places));
    Rounding rounding = (Rounding)call->function->variant;
    for (size_t row = 0; row < rows; row++) {
        int64_t whole = rounding == ROUND_FLOOR     ? n[row] / unit - (n[row] % unit < 0)
                        : rounding == ROUND_CEILING ? n[row] / unit + (n[row] % unit > 0)
                                                    : narrow_round(n[row], unit);
        out[row] = (int64_t)((uint64_t)whole * kept_unit);
    }
    TRY(narrow_within(&call->result, rows, out, tsql_least(to), tsql_most(to)));
    narrow_store(&call->result, rows, out);
    return true;
}

// The variant is the rounding. ROUND's third argument, unless it is 0, makes it cut.
static bool round_kernel(Call *call) {
    if (narrow_rounding(call)) return true;
    Type type = call->result.type, digits = type_is_real(type) ? type : tsql_as_decimal(type);
    Limits limits = limits_of(type);
    EACH_ROW (row, call) {
        int places = call->arg_count > 1 ? ARG(call, 1, int32_t)[row] : 0;
        bool cuts = call->arg_count > 2 && ARG(call, 2, int32_t)[row];
        Rounding rounding = cuts ? ROUND_TO_ZERO : (Rounding)call->function->variant;
        if (type_is_real(type)) {
            TRY(set_real(call, row, round_real(ARG(call, 0, double)[row], places, rounding)));
            continue;
        }
        Int128 n = 0;
        if (places >= -MOST_PRECISION &&
            !decimal_round(vector_decimal(&call->args[0], row), MIN(places, type.scale), digits,
                           rounding, &n)) {
            return tsql_overflow(call);
        }
        TRY(set_exact(call, row, limits, n));
    }
    return true;
}

static bool power_kernel(Call *call) {
    EACH_ROW (row, call) {
        double base = real_argument(call, 0, row), exponent = ARG(call, 1, double)[row];
        TRY(set_real(call, row, base == 0 && exponent < 0 ? NAN : pow(base, exponent)));
    }
    return true;
}

static double natural_log(double x) { return x > 0 ? log(x) : NAN; }
static double common_log(double x) { return x > 0 ? log10(x) : NAN; }
static double square(double x) { return x * x; }
static double cotangent(double x) { return x != 0 ? 1 / tan(x) : NAN; }
static double degrees(double x) { return x * (180 / M_PI); }
static double radians(double x) { return x * (M_PI / 180); }

// Defines the kernel that applies a function of one double.
#define REAL_KERNEL(apply)                                                                 \
    static bool apply##_kernel(Call *call) {                                               \
        EACH_ROW (row, call) TRY(set_real(call, row, apply(real_argument(call, 0, row)))); \
        return true;                                                                       \
    }
REAL_KERNEL(sqrt)
REAL_KERNEL(square)
REAL_KERNEL(exp)
REAL_KERNEL(common_log)
REAL_KERNEL(sin)
REAL_KERNEL(cos)
REAL_KERNEL(tan)
REAL_KERNEL(cotangent)
REAL_KERNEL(asin)
REAL_KERNEL(acos)
REAL_KERNEL(atan)
REAL_KERNEL(degrees)
REAL_KERNEL(radians)

static bool log_kernel(Call *call) {
    EACH_ROW (row, call) {
        double divisor = call->arg_count > 1 ? natural_log(ARG(call, 1, double)[row]) : 1;
        TRY(set_real(call, row,
                     divisor != 0 ? natural_log(ARG(call, 0, double)[row]) / divisor : NAN));
    }
    return true;
}

static bool angle_kernel(Call *call) {
    EACH_ROW (row, call) {
        double y = ARG(call, 0, double)[row], x = ARG(call, 1, double)[row];
        TRY(set_real(call, row, x != 0 || y != 0 ? atan2(y, x) : NAN));
    }
    return true;
}

static bool pi_kernel(Call *call) {
    EACH_ROW (row, call) RESULT(call, double)[row] = M_PI;
    return true;
}

const Builtin tsql_math_functions[] = {
    {{"ABS", .kernel = sign_kernel, .variant = ABSOLUTE}, "n", .type_of = same_type},
    {{"SIGN", .kernel = sign_kernel, .variant = SIGN}, "n", .type_of = widest_type},
    {{"ROUND", .kernel = round_kernel, .variant = ROUND_HALF_AWAY}, "ni|i", .type_of = same_type},
    {{"FLOOR", .kernel = round_kernel, .variant = ROUND_FLOOR}, "n", .type_of = whole_type},
    {{"CEILING", .kernel = round_kernel, .variant = ROUND_CEILING}, "n", .type_of = whole_type},
    {{"POWER", .kernel = power_kernel}, "nf", .type_of = widest_type},
    {{"DEGREES", .kernel = degrees_kernel}, "n", .type_of = angle_type},
    {{"RADIANS", .kernel = radians_kernel}, "n", .type_of = angle_type},
    {{"SQRT", .kernel = sqrt_kernel}, "f", GIVES(DOUBLE)},
    {{"SQUARE", .kernel = square_kernel}, "f", GIVES(DOUBLE)},
    {{"EXP", .kernel = exp_kernel}, "f", GIVES(DOUBLE)},
    {{"LOG", .kernel = log_kernel}, "f|f", GIVES(DOUBLE)},
    {{"LOG10", .kernel = common_log_kernel}, "f", GIVES(DOUBLE)},
    {{"SIN", .kernel = sin_kernel}, "f", GIVES(DOUBLE)},
    {{"COS", .kernel = cos_kernel}, "f", GIVES(DOUBLE)},
    {{"TAN", .kernel = tan_kernel}, "f", GIVES(DOUBLE)},
    {{"COT", .kernel = cotangent_kernel}, "f", GIVES(DOUBLE)},
    {{"ASIN", .kernel = asin_kernel}, "f", GIVES(DOUBLE)},
    {{"ACOS", .kernel = acos_kernel}, "f", GIVES(DOUBLE)},
    {{"ATAN", .kernel = atan_kernel}, "f", GIVES(DOUBLE)},
    {{"ATN2", .kernel = angle_kernel}, "ff", GIVES(DOUBLE)},
    {{"PI", .kernel = pi_kernel}, "", GIVES(DOUBLE)},
    {.parameters = NULL},
};
