#include "tsql/arithmetic_kernel.h"

#include <float.h>
#include <math.h>

#include "convert/tsql_time.h"
#include "expr/decimal.h"
#include "expr/narrow.h"
#include "tsql/typing.h"

enum { NARROW_DIGITS = 18 };

static bool divided_by_zero(Call *call) {
    diag_set(call->diag, E_DIVIDE_BY_ZERO, NOWHERE, "division by zero");
    diag_hint(call->diag, "Divide by NULLIF(x, 0) to get null instead.");
    return false;
}

static bool divides(Operator op) { return op == OP_DIVIDE || op == OP_MODULO; }

// The meaning of the operators, for any operands.
static bool exact_row(Call *call, Operator op, size_t row) {
    static DecimalOperation *const operations[] = {[OP_ADD] = decimal_add,
                                                   [OP_SUBTRACT] = decimal_subtract,
                                                   [OP_MULTIPLY] = decimal_multiply,
                                                   [OP_DIVIDE] = decimal_divide,
                                                   [OP_MODULO] = decimal_remainder};
    Type type = call->result.type;
    Decimal a = vector_decimal(&call->args[0], row), b = vector_decimal(&call->args[1], row);
    if (!b.unscaled && divides(op)) return divided_by_zero(call);
    Rounding rounding = op == OP_DIVIDE ? ROUND_TO_ZERO : ROUND_HALF_AWAY;
    Int128 n;
    bool is_decimal = type.kind == TYPE_DECIMAL && !tsql_is_money(type);
    if (!operations[op](a, b, is_decimal ? type : DECIMAL(MOST_PRECISION, type.scale), rounding,
                        &n) ||
        (!is_decimal && (n < tsql_least(type) || n > tsql_most(type)))) {
        return tsql_overflow(call);
    }
    vector_set_integer(&call->result, row, n);
    return true;
}

// Nearly all values fit 64 bits, whatever their types allow. Each operand is multiplied by its
// factor first, and the outcome is divided by `unit`.
typedef struct {
    const int64_t *a, *b;
    int64_t a_factor, b_factor, unit, least, most;
} Narrow;

static bool find_factors(const Call *call, Operator op, Narrow *n) {
    int a = call->args[0].type.scale, b = call->args[1].type.scale, to = call->result.type.scale;
    int a_digits = op == OP_MULTIPLY ? 0 : op == OP_DIVIDE ? to + b - a : MAX(a, b) - a;
    int b_digits = op == OP_MULTIPLY || op == OP_DIVIDE ? 0 : MAX(a, b) - b;
    int spare = op == OP_DIVIDE ? 0 : (op == OP_MULTIPLY ? a + b : MAX(a, b)) - to;
    TRY(MIN(a_digits, spare) >= 0 && MAX(MAX(a_digits, b_digits), spare) <= NARROW_DIGITS);
    n->a_factor = (int64_t)power_of_ten(a_digits);
    n->b_factor = (int64_t)power_of_ten(b_digits);
    n->unit = (int64_t)power_of_ten(spare);
    n->least = (int64_t)MAX(tsql_least(call->result.type), INT64_MIN);
    n->most = (int64_t)MIN(tsql_most(call->result.type), INT64_MAX);
    return true;
}

SPECIALIZED bool narrow_row(const Narrow *n, Operator op, size_t row, int64_t *out) {
    int64_t a = n->a[row], b = n->b[row];
    if (op != OP_MULTIPLY) {
        TRY(!__builtin_mul_overflow(a, n->a_factor, &a) &&
            !__builtin_mul_overflow(b, n->b_factor, &b));
    }
    if (divides(op)) TRY(b && a != INT64_MIN);
    switch (op) {
    case OP_ADD: TRY(!__builtin_add_overflow(a, b, out)); break;
    case OP_SUBTRACT: TRY(!__builtin_sub_overflow(a, b, out)); break;
    case OP_MULTIPLY: TRY(!__builtin_mul_overflow(a, b, out)); break;
    case OP_DIVIDE: *out = a / b; break;
    default: *out = a % b;
    }
    if (n->unit > 1) *out = narrow_round(*out, n->unit);
    return *out >= n->least && *out <= n->most;
}

// The rows that this cannot do, failures among them, are left to `exact_row`.
SPECIALIZED bool narrow_rows(Call *call, Operator op, Narrow n) {
    int64_t out[BATCH_ROWS];
    uint16_t hard[BATCH_ROWS];
    size_t hard_count = 0, rows = call->rows;
    for (size_t row = 0; row < rows; row++) {
        int64_t result = 0;
        if (UNLIKELY(!narrow_row(&n, op, row, &result))) hard[hard_count++] = (uint16_t)row;
        out[row] = result;
    }
    narrow_store(&call->result, rows, out);
    for (size_t i = 0; i < hard_count; i++) {
        if (!vector_is_null(&call->result, hard[i])) TRY(exact_row(call, op, hard[i]));
    }
    return true;
}

static void bitwise_rows(Call *call, Operator op, const int64_t *a, const int64_t *b) {
    int64_t out[BATCH_ROWS];
    for (size_t row = 0; row < call->rows; row++) {
        out[row] = op == OP_BIT_AND  ? a[row] & b[row]
                   : op == OP_BIT_OR ? a[row] | b[row]
                                     : a[row] ^ b[row];
    }
    narrow_store(&call->result, call->rows, out);
}

static bool exact_rows(Call *call, Operator op) {
    int64_t room[2][BATCH_ROWS];
    Narrow n = {.a = narrow_load(&call->args[0], call->rows, room[0]),
                .b = narrow_load(&call->args[1], call->rows, room[1])};
    Type type = call->result.type;
    bool is_narrow = n.a && n.b && find_factors(call, op, &n);
    // A product that loses places is mostly too long for 64 bits before it does.
    if (op == OP_MULTIPLY && type.precision == MOST_PRECISION && (!is_narrow || n.unit > 1) &&
        decimal_multiply_all(&call->args[0], &call->args[1], call->rows, ROUND_HALF_AWAY,
                             &call->result)) {
        return true;
    }
    if (!is_narrow) {
        EACH_ROW (row, call) TRY(exact_row(call, op, row));
        return true;
    }
    switch (op) {
    case OP_ADD: return narrow_rows(call, OP_ADD, n);
    case OP_SUBTRACT: return narrow_rows(call, OP_SUBTRACT, n);
    case OP_MULTIPLY: return narrow_rows(call, OP_MULTIPLY, n);
    case OP_DIVIDE: return narrow_rows(call, OP_DIVIDE, n);
    case OP_MODULO: return narrow_rows(call, OP_MODULO, n);
    default: bitwise_rows(call, op, n.a, n.b); return true;
    }
}

SPECIALIZED bool real_rows(Call *call, Operator op, bool single) {
    for (size_t row = 0; row < call->rows; row++) {
        double a = single ? ARG(call, 0, float)[row] : ARG(call, 0, double)[row];
        double b = single ? ARG(call, 1, float)[row] : ARG(call, 1, double)[row];
        double real = op == OP_ADD        ? a + b
                      : op == OP_SUBTRACT ? a - b
                      : op == OP_MULTIPLY ? a * b
                                          : a / b;
        if (UNLIKELY(!(fabs(real) <= (single ? FLT_MAX : DBL_MAX)))) {
            if (vector_is_null(&call->result, row)) continue;
            return b == 0 && op == OP_DIVIDE ? divided_by_zero(call) : tsql_overflow(call);
        }
        if (single) {
            RESULT(call, float)[row] = (float)real;
        } else {
            RESULT(call, double)[row] = real;
        }
    }
    return true;
}

// A datetime is a number of days since 1900.
static bool datetime_rows(Call *call, Operator op) {
    EACH_ROW (row, call) {
        int64_t span_us = ARG(call, 1, int64_t)[row] - BASE_DATE_US;
        Int128 us = ARG(call, 0, int64_t)[row] + (op == OP_ADD ? span_us : -span_us);
        if (!tsql_fit_time(us, call->result.type, &us)) return tsql_overflow(call);
        RESULT(call, int64_t)[row] = (int64_t)us;
    }
    return true;
}

bool tsql_arithmetic_kernel(Call *call) {
    Operator op = (Operator)call->function->variant;
    switch (call->result.type.kind) {
    case TYPE_FLOAT: return real_rows(call, op, true);
    case TYPE_DOUBLE: return real_rows(call, op, false);
    case TYPE_TIMESTAMP: return datetime_rows(call, op);
    default: return exact_rows(call, op);
    }
}
