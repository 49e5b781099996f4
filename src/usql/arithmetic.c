// The kernels of arithmetic. Both operands have the result's type, but for a shift's count and an
// integer that multiplies a decimal.
#include <math.h>

#include "expr/decimal.h"
#include "usql/kernels.h"

static bool refuse(Call *call, size_t row, bool by_zero) {
    const char *a = call_show(call, 0, row), *b = call_show(call, 1, row);
    const char *op = operator_text(call->function->variant);
    if (by_zero) return THROW(call, E_DIVIDE_BY_ZERO, "division by zero in %s %s %s", a, op, b);
    return THROW(call, E_OVERFLOW, "overflow: %s %s %s is outside the range of %s", a, op, b,
                 type_name(call->result.type));
}

// Null rows are computed too: that is harmless here, and lets the loop be vectorized.
#define ALL_ROWS(T, expression)                                    \
    for (size_t row = 0, rows = call->rows; row < rows; row++) {   \
        T a = ((const T *)left)[row], b = ((const T *)right)[row]; \
        ((T *)result)[row] = (T)(expression);                      \
    }                                                              \
    return true

// Signed integers wrap as the unsigned ones of their width do.
#define WRAPPING(name, T)                                                   \
    static bool name(Call *call) {                                          \
        const void *left = call->args[0].data, *right = call->args[1].data; \
        void *result = call->result.data;                                   \
        switch (call->function->variant) {                                  \
        case OP_ADD: ALL_ROWS(T, a + b);                                    \
        case OP_SUBTRACT: ALL_ROWS(T, a - b);                               \
        case OP_MULTIPLY: ALL_ROWS(T, (a) * (b));                           \
        case OP_BIT_AND: ALL_ROWS(T, (a) & (b));                            \
        case OP_BIT_OR: ALL_ROWS(T, a | b);                                 \
        default: ALL_ROWS(T, a ^ b);                                        \
        }                                                                   \
    }
WRAPPING(wrapping_32, uint32_t)
WRAPPING(wrapping_64, uint64_t)

#define REAL(name, T)                                                       \
    static bool name(Call *call) {                                          \
        const void *left = call->args[0].data, *right = call->args[1].data; \
        void *result = call->result.data;                                   \
        switch (call->function->variant) {                                  \
        case OP_ADD: ALL_ROWS(T, a + b);                                    \
        case OP_SUBTRACT: ALL_ROWS(T, a - b);                               \
        case OP_MULTIPLY: ALL_ROWS(T, (a) * (b));                           \
        case OP_DIVIDE: ALL_ROWS(T, a / b);                                 \
        default: ALL_ROWS(T, fmod((double)a, (double)b));                   \
        }                                                                   \
    }
REAL(real_32, float)
REAL(real_64, double)

#define DIVIDING(name, T, least)                                                       \
    static bool name(Call *call) {                                                     \
        bool remainder = call->function->variant == OP_MODULO;                         \
        EACH_ROW (row, call) {                                                         \
            T a = ARG(call, 0, T)[row], b = ARG(call, 1, T)[row];                      \
            if (!b || (a && a == (least) && b == (T)-1)) return refuse(call, row, !b); \
            RESULT(call, T)[row] = remainder ? a % b : a / b;                          \
        }                                                                              \
        return true;                                                                   \
    }
DIVIDING(divide_int, int32_t, INT32_MIN)
DIVIDING(divide_uint, uint32_t, 0)
DIVIDING(divide_long, int64_t, INT64_MIN)
DIVIDING(divide_ulong, uint64_t, 0)

#define SHIFTING(T, Unsigned)                                                 \
    for (size_t row = 0; row < call->rows; row++) {                           \
        T n = ARG(call, 0, T)[row];                                           \
        int count = call_int(call, 1, row) & (int)(8 * sizeof n - 1);         \
        RESULT(call, T)[row] = left ? (T)((Unsigned)n << count) : n >> count; \
    }                                                                         \
    return true

static bool shift(Call *call) {
    bool left = call->function->variant == OP_SHIFT_LEFT;
    switch (call->result.type.kind) {
    case TYPE_INT32: SHIFTING(int32_t, uint32_t);
    case TYPE_UINT32: SHIFTING(uint32_t, uint32_t);
    case TYPE_INT64: SHIFTING(int64_t, uint64_t);
    default: SHIFTING(uint64_t, uint64_t);
    }
}

#define CHECKED(T, most)                                                \
    EACH_ROW (row, call) {                                              \
        T a = ARG(call, 0, T)[row], b = ARG(call, 1, T)[row], n;        \
        TRY(!(op == OP_ADD        ? __builtin_add_overflow(a, b, &n)    \
              : op == OP_SUBTRACT ? __builtin_sub_overflow(a, b, &n)    \
                                  : __builtin_mul_overflow(a, b, &n))); \
        TRY(n <= (most) && n >= -(most));                               \
        RESULT(call, T)[row] = n;                                       \
    }                                                                   \
    return true

// False, with no diagnostic, if the general way must do it.
static bool exact_quickly(Call *call, Operator op, Int128 most) {
    TRY(op < OP_DIVIDE);
    switch (call->result.type.kind) {
    case TYPE_INT32: CHECKED(int32_t, INT32_MAX);
    case TYPE_INT64: CHECKED(int64_t, INT64_MAX);
    case TYPE_DECIMAL:
        if (op == OP_MULTIPLY)
            return decimal_multiply_all(&call->args[0], &call->args[1], call->rows, ROUND_HALF_EVEN,
                                        &call->result);
        CHECKED(Wide, most);
    default: return false;
    }
}

// Decimals, and integers inside checked(...).
static bool exact(Call *call) {
    static DecimalOperation *const operations[] = {[OP_ADD] = decimal_add,
                                                   [OP_SUBTRACT] = decimal_subtract,
                                                   [OP_MULTIPLY] = decimal_multiply,
                                                   [OP_DIVIDE] = decimal_divide,
                                                   [OP_MODULO] = decimal_remainder};
    Operator op = call->function->variant;
    Type type = call->result.type, wide = DECIMAL(38, type.scale);
    Int128 least = type_min(type), most = type_max(type), n;
    if (exact_quickly(call, op, most)) return true;
    EACH_ROW (row, call) {
        Decimal a = vector_decimal(&call->args[0], row), b = vector_decimal(&call->args[1], row);
        if (op >= OP_DIVIDE && !b.unscaled) return refuse(call, row, true);
        if (!operations[op](a, b, wide, ROUND_HALF_EVEN, &n) || n < least || n > most) {
            return refuse(call, row, false);
        }
        vector_set_integer(&call->result, row, n);
    }
    return true;
}

// & and | on bools, with three values.
static bool logic(Call *call) {
    bool decisive = call->function->variant == OP_BIT_OR;
    EACH_ROW (row, call) {
        bool decided = false, unknown = false;
        for (size_t i = 0; i < call->arg_count; i++) {
            bool null = vector_is_null(&call->args[i], row);
            unknown |= null;
            decided |= !null && ARG(call, i, bool)[row] == decisive;
        }
        RESULT(call, bool)[row] = decided == decisive;
        if (unknown && !decided) vector_set_null(&call->result, row);
    }
    return true;
}

static bool unchecked(Call *call) {
    Operator op = call->function->variant;
    TypeKind kind = call->result.type.kind;
    if (kind == TYPE_FLOAT) return real_32(call);
    if (kind == TYPE_DOUBLE) return real_64(call);
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) return shift(call);
    bool divides = op == OP_DIVIDE || op == OP_MODULO;
    switch (kind) {
    case TYPE_INT32: return divides ? divide_int(call) : wrapping_32(call);
    case TYPE_UINT32: return divides ? divide_uint(call) : wrapping_32(call);
    case TYPE_INT64: return divides ? divide_long(call) : wrapping_64(call);
    default: return divides ? divide_ulong(call) : wrapping_64(call);
    }
}

#define ROW(op, ...) [op] = {.name = "arithmetic", .variant = (op), __VA_ARGS__}
#define SAFE(op) ROW(op, .kernel = unchecked, .safe = true)

static const Function safe_functions[] = {
    SAFE(OP_ADD),        SAFE(OP_SUBTRACT),    SAFE(OP_MULTIPLY), SAFE(OP_DIVIDE),
    SAFE(OP_MODULO),     SAFE(OP_BIT_AND),     SAFE(OP_BIT_OR),   SAFE(OP_BIT_XOR),
    SAFE(OP_SHIFT_LEFT), SAFE(OP_SHIFT_RIGHT),
};
static const Function dividing_functions[] = {
    ROW(OP_DIVIDE, .kernel = unchecked),
    ROW(OP_MODULO, .kernel = unchecked),
};
static const Function exact_functions[] = {
    ROW(OP_ADD, .kernel = exact),      ROW(OP_SUBTRACT, .kernel = exact),
    ROW(OP_MULTIPLY, .kernel = exact), ROW(OP_DIVIDE, .kernel = exact),
    ROW(OP_MODULO, .kernel = exact),
};
static const Function logic_functions[] = {
    ROW(OP_BIT_AND, .kernel = logic, .sees_null = true, .safe = true),
    ROW(OP_BIT_OR, .kernel = logic, .sees_null = true, .safe = true),
};

const Function *arithmetic_function(Operator op, Type type, bool checked, const Expr *right) {
    if (type.kind == TYPE_BOOL) return &logic_functions[op];
    if (type.kind == TYPE_DECIMAL) return &exact_functions[op];
    if (type_is_real(type) || op > OP_MODULO) return &safe_functions[op];
    if (op < OP_DIVIDE) return checked ? &exact_functions[op] : &safe_functions[op];
    bool positive = right->kind == EXPR_CONSTANT && !right->value.null && right->value.integer > 0;
    return positive ? &safe_functions[op] : &dividing_functions[op];
}
