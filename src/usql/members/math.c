// Math, and the members of the numeric types.
#include <float.h>
#include <math.h>

#include "expr/decimal.h"
#include "usql/members/member.h"

enum { MOST_REAL_PLACES = 15, MOST_DECIMAL_PLACES = 28 };

#define REAL_KERNEL(name, expression)                               \
    static bool name(Call *call) {                                  \
        EACH_ROW (row, call) {                                      \
            double x = ARG(call, 0, double)[row];                   \
            double y = ARG(call, call->arg_count - 1, double)[row]; \
            (void)y;                                                \
            RESULT(call, double)[row] = (expression);               \
        }                                                           \
        return true;                                                \
    }
REAL_KERNEL(real_acos, acos(x))
REAL_KERNEL(real_asin, asin(x))
REAL_KERNEL(real_atan, atan(x))
REAL_KERNEL(real_atan2, atan2(x, y))
REAL_KERNEL(real_ceiling, ceil(x))
REAL_KERNEL(real_cos, cos(x))
REAL_KERNEL(real_cosh, cosh(x))
REAL_KERNEL(real_exp, exp(x))
REAL_KERNEL(real_floor, floor(x))
REAL_KERNEL(real_log, log(x))
REAL_KERNEL(real_log10, log10(x))
REAL_KERNEL(real_log_base, y == 1 || (x != 1 && (y == 0 || isinf(y))) ? NAN : log(x) / log(y))
REAL_KERNEL(real_pow, isunordered(x, y) ? NAN : pow(x, y))
REAL_KERNEL(real_remainder, remainder(x, y))
REAL_KERNEL(real_sin, sin(x))
REAL_KERNEL(real_sinh, sinh(x))
REAL_KERNEL(real_sqrt, sqrt(x))
REAL_KERNEL(real_tan, tan(x))
REAL_KERNEL(real_tanh, tanh(x))
REAL_KERNEL(real_truncate, trunc(x))

static bool refuse_overflow(Call *call, size_t row) {
    return THROW(call, E_OVERFLOW, "overflow: %s of %s is outside the range of %s",
                 call->function->name, call_show(call, 0, row), type_name(call->result.type));
}

static double round_real(double x, int places, Rounding rounding) {
    if (fabs(x) >= 1e16) return x;
    double scale = (double)power_of_ten(places);
    return (rounding == ROUND_HALF_AWAY ? round(x * scale) : nearbyint(x * scale)) / scale;
}

// Takes optional places and MidpointRounding. The variant is the rounding without the latter.
static bool round_number(Call *call) {
    Type type = call->result.type;
    int most = type_is_real(type) ? MOST_REAL_PLACES : MOST_DECIMAL_PLACES;
    size_t last = call->arg_count - 1;
    EACH_ROW (row, call) {
        int places = call_has(call, 1, TYPE_INT32) ? call_int(call, 1, row) : 0;
        if (places < 0 || places > most) {
            return THROW(call, E_BAD_ARGUMENT, "Round takes 0 to %d places, not %d", most, places);
        }
        bool away = call_has(call, last, TYPE_ENUM) && call_int(call, last, row);
        Rounding rounding = away ? ROUND_HALF_AWAY : call->function->variant;
        Int128 n;
        if (type_is_real(type)) {
            RESULT(call, double)[row] = round_real(ARG(call, 0, double)[row], places, rounding);
        } else if (decimal_round(vector_decimal(&call->args[0], row), places, type, rounding, &n)) {
            RESULT(call, Wide)[row] = n;
        } else {
            return refuse_overflow(call, row);
        }
    }
    return true;
}

// The least integer has no opposite.
#define ABSOLUTE(T, least)                                   \
    EACH_ROW (row, call) {                                   \
        T x = ARG(call, 0, T)[row];                          \
        if (x == (least)) return refuse_overflow(call, row); \
        RESULT(call, T)[row] = x <= 0 ? 0 - x : x;           \
    }                                                        \
    return true

static bool absolute(Call *call) {
    switch (call->result.type.kind) {
    case TYPE_INT32: ABSOLUTE(int32_t, INT32_MIN);
    case TYPE_INT64: ABSOLUTE(int64_t, INT64_MIN);
    case TYPE_DOUBLE: ABSOLUTE(double, NAN);
    default: break;
    }
    EACH_ROW (row, call) {
        Value x = vector_get(&call->args[0], row);
        if (type_is_real(x.type)) {
            x.real = fabs(x.real);
        } else if (x.integer < 0) {
            x.integer = -x.integer;
            if (x.integer > type_max(x.type)) return refuse_overflow(call, row);
        }
        vector_set(&call->result, row, &x);
    }
    return true;
}

static bool is_nan(const Value *x) { return type_is_real(x->type) && isnan(x->real); }

static bool sign(Call *call) {
    const Vector *v = &call->args[0];
    if (!type_is_real(v->type)) {
        EACH_ROW (row, call) {
            Int128 n = vector_integer(v, row);
            RESULT(call, int32_t)[row] = (n > 0) - (n < 0);
        }
        return true;
    }
    EACH_ROW (row, call) {
        double x =
            v->type.kind == TYPE_FLOAT ? ARG(call, 0, float)[row] : ARG(call, 0, double)[row];
        if (isnan(x)) return THROW(call, E_BAD_ARGUMENT, "NaN has no sign");
        RESULT(call, int32_t)[row] = (x > 0) - (x < 0);
    }
    return true;
}

#define EXTREME(T)                                                                   \
    for (size_t row = 0; row < call->rows; row++) {                                  \
        T a = ARG(call, 0, T)[row], b = ARG(call, 1, T)[row];                        \
        RESULT(call, T)[row] = (is_max ? a > b : a < b) || isnan((double)a) ? a : b; \
    }                                                                                \
    return true

// The variant is 1 for Max and -1 for Min. NaN wins both.
static bool extreme(Call *call) {
    bool is_max = call->function->variant > 0;
    switch (call->result.type.kind) {
    case TYPE_INT32: EXTREME(int32_t);
    case TYPE_INT64: EXTREME(int64_t);
    case TYPE_DOUBLE: EXTREME(double);
    default: break;
    }
    EACH_ROW (row, call) {
        Value a = vector_get(&call->args[0], row), b = vector_get(&call->args[1], row);
        bool first =
            is_nan(&a) || (!is_nan(&b) && value_compare(&a, &b) == call->function->variant);
        vector_set(&call->result, row, first ? &a : &b);
    }
    return true;
}

// An operator by its method's name, on arguments of the result's type.
#define OPERATION(name, op)                                                                        \
    static const Expr *name(const Site *at, Type result, Exprs args) {                             \
        args = convert_all(at, args, result);                                                      \
        return site_call(at, arithmetic_function(op, result, false, args.items[1]), result, args); \
    }
OPERATION(sum, OP_ADD)
OPERATION(difference, OP_SUBTRACT)
OPERATION(product, OP_MULTIPLY)
OPERATION(quotient, OP_DIVIDE)
OPERATION(modulo, OP_MODULO)

static const Expr *negation(const Site *at, Type result, Exprs args) {
    return difference(at, result,
                      EXPRS(at->arena, expand_default(at, result, args), args.items[0]));
}

#define UNARY(name, kernel_) STATIC(CS_DOUBLE, name, (CS_DOUBLE), .kernel = (kernel_), .safe = true)
#define BINARY(name, kernel_) \
    STATIC(CS_DOUBLE, name, (CS_DOUBLE, CS_DOUBLE), .kernel = (kernel_), .safe = true)
#define ROUNDING(name, rounding, type, ...) \
    STATIC(type, name, (type, __VA_ARGS__), .kernel = round_number, .variant = ROUND_##rounding)
#define ROUND_OVERLOADS(type)                                                         \
    ROUNDING("Round", HALF_EVEN, type, ), ROUNDING("Round", HALF_EVEN, type, CS_INT), \
        ROUNDING("Round", HALF_EVEN, type, CS_MIDPOINT_ROUNDING),                     \
        ROUNDING("Round", HALF_EVEN, type, CS_INT, CS_MIDPOINT_ROUNDING)
#define DECIMAL_ROUNDINGS                                                    \
    ROUND_OVERLOADS(CS_DECIMAL), ROUNDING("Ceiling", CEILING, CS_DECIMAL, ), \
        ROUNDING("Floor", FLOOR, CS_DECIMAL, ), ROUNDING("Truncate", TO_ZERO, CS_DECIMAL, )

const Member math_members[] = {
    STATIC(CS_NUMBER, "Abs", (CS_NUMBER), .kernel = absolute),
    STATIC(CS_INT, "Sign", (CS_NUMBER), .kernel = sign),
    STATIC(CS_NUMBER, "Max", (CS_NUMBER, CS_NUMBER), .kernel = extreme, .variant = 1, .safe = true),
    STATIC(CS_NUMBER, "Min", (CS_NUMBER, CS_NUMBER), .kernel = extreme, .variant = -1,
           .safe = true),
    ROUND_OVERLOADS(CS_DOUBLE),
    UNARY("Ceiling", real_ceiling),
    UNARY("Floor", real_floor),
    UNARY("Truncate", real_truncate),
    DECIMAL_ROUNDINGS,
    UNARY("Sqrt", real_sqrt),
    BINARY("Pow", real_pow),
    UNARY("Exp", real_exp),
    UNARY("Log", real_log),
    BINARY("Log", real_log_base),
    UNARY("Log10", real_log10),
    BINARY("IEEERemainder", real_remainder),
    UNARY("Sin", real_sin),
    UNARY("Cos", real_cos),
    UNARY("Tan", real_tan),
    UNARY("Asin", real_asin),
    UNARY("Acos", real_acos),
    UNARY("Atan", real_atan),
    BINARY("Atan2", real_atan2),
    UNARY("Sinh", real_sinh),
    UNARY("Cosh", real_cosh),
    UNARY("Tanh", real_tanh),
    EXPANDED(STATIC_METHOD, CS_LONG, "BigMul", (CS_INT, CS_INT), product),
    CONSTANT(CS_DOUBLE, "PI", M_PI),
    CONSTANT(CS_DOUBLE, "E", M_E),
    {0},
};

static Value limit(Type type, int side) {
    if (type_is_real(type))
        return value_real(type, side * (type.kind == TYPE_FLOAT ? FLT_MAX : DBL_MAX));
    if (type.kind == TYPE_TIMESPAN) return value_integer(type, side * MOST_TIMESPAN_US);
    return value_integer(type, side < 0 ? type_min(type) : type_max(type));
}

const Expr *expand_least(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(at, limit(result, -1));
}

const Expr *expand_greatest(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(at, limit(result, 1));
}

const Member number_members[] = {
    EXPANDED(STATIC_PROPERTY, CS_SELF, "MinValue", (), expand_least),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "MaxValue", (), expand_greatest),
    {0},
};

static const Expr *epsilon(const Site *at, Type result, Exprs args) {
    (void)args;
    return site_constant(
        at, value_real(result, result.kind == TYPE_FLOAT ? FLT_TRUE_MIN : DBL_TRUE_MIN));
}

enum { IS_NAN = 1, IS_MINUS_INFINITY = 2, IS_INFINITY = 4 };

// The variant has a bit for each kind that passes. A float arrives as a double.
static bool is_special(Call *call) {
    EACH_ROW (row, call) {
        double x = ARG(call, 0, double)[row];
        int kind = isnan(x) ? IS_NAN : !isinf(x) ? 0 : x < 0 ? IS_MINUS_INFINITY : IS_INFINITY;
        RESULT(call, bool)[row] = kind & call->function->variant;
    }
    return true;
}

#define SPECIAL(name, kinds) \
    STATIC(CS_BOOL, name, (CS_DOUBLE), .kernel = is_special, .variant = (kinds), .safe = true)

const Member real_members[] = {
    SPECIAL("IsNaN", IS_NAN),
    SPECIAL("IsInfinity", IS_INFINITY | IS_MINUS_INFINITY),
    SPECIAL("IsPositiveInfinity", IS_INFINITY),
    SPECIAL("IsNegativeInfinity", IS_MINUS_INFINITY),
    CONSTANT(CS_SELF, "NaN", NAN),
    CONSTANT(CS_SELF, "PositiveInfinity", INFINITY),
    CONSTANT(CS_SELF, "NegativeInfinity", -INFINITY),
    EXPANDED(STATIC_PROPERTY, CS_SELF, "Epsilon", (), epsilon),
    {0},
};

#define DECIMAL_OPERATION(name, expansion) \
    EXPANDED(STATIC_METHOD, CS_SELF, name, (CS_SELF, CS_SELF), expansion)
#define DECIMAL_TO(name, type) EXPANDED(STATIC_METHOD, type, "To" name, (CS_SELF), expand_cast)

const Member decimal_members[] = {
    DECIMAL_ROUNDINGS,
    EXPANDED(STATIC_METHOD, CS_DECIMAL, CONSTRUCTOR, (CS_NUMBER), expand_cast),
    DECIMAL_TO("SByte", CS_SBYTE),
    DECIMAL_TO("Byte", CS_BYTE),
    DECIMAL_TO("Int16", CS_SHORT),
    DECIMAL_TO("UInt16", CS_USHORT),
    DECIMAL_TO("Int32", CS_INT),
    DECIMAL_TO("UInt32", CS_UINT),
    DECIMAL_TO("Int64", CS_LONG),
    DECIMAL_TO("UInt64", CS_ULONG),
    DECIMAL_TO("Single", CS_FLOAT),
    DECIMAL_TO("Double", CS_DOUBLE),
    DECIMAL_OPERATION("Add", sum),
    DECIMAL_OPERATION("Subtract", difference),
    DECIMAL_OPERATION("Multiply", product),
    DECIMAL_OPERATION("Divide", quotient),
    DECIMAL_OPERATION("Remainder", modulo),
    EXPANDED(STATIC_METHOD, CS_SELF, "Negate", (CS_SELF), negation),
    STATIC(CS_INT, "Compare", (CS_SELF, CS_SELF), .kernel = compare_values, .safe = true),
    EXPANDED(STATIC_METHOD, CS_BOOL, "Equals", (CS_SELF, CS_SELF), expand_equals),
    CONSTANT(CS_SELF, "Zero", 0),
    CONSTANT(CS_SELF, "One", 1),
    CONSTANT(CS_SELF, "MinusOne", -1),
    {0},
};
