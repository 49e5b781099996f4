// The arithmetic and bitwise operators: their result types and their kernels.
#include <float.h>
#include <math.h>

#include "expr/decimal.h"
#include "tsql/builtin.h"
#include "tsql/date_text.h"

static bool divided_by_zero(Call *call) {
    diag_set(call->diag, E_DIVIDE_BY_ZERO, NOWHERE, "division by zero");
    diag_hint(call->diag, "Divide by NULLIF(x, 0) to get null instead.");
    return false;
}

static Int128 apply_to_integers(Operator op, Int128 a, Int128 b) {
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUBTRACT: return a - b;
    case OP_MULTIPLY: return a * b;
    case OP_DIVIDE: return a / b;
    case OP_MODULO: return a % b;
    case OP_BIT_AND: return a & b;
    case OP_BIT_OR: return a | b;
    default: return a ^ b;
    }
}

static bool integer_rows(Call *call, Operator op) {
    Int128 least = type_min(call->result.type), most = type_max(call->result.type);
    EACH_ROW (row, call) {
        Int128 a = vector_integer(&call->args[0], row), b = vector_integer(&call->args[1], row);
        if (!b && (op == OP_DIVIDE || op == OP_MODULO)) return divided_by_zero(call);
        Int128 n = apply_to_integers(op, a, b);
        if (n < least || n > most) return tsql_overflow(call);
        vector_set_integer(&call->result, row, n);
    }
    return true;
}

static bool decimal_rows(Call *call, Operator op) {
    static DecimalOperation *const operations[] = {[OP_ADD] = decimal_add,
                                                   [OP_SUBTRACT] = decimal_subtract,
                                                   [OP_MULTIPLY] = decimal_multiply,
                                                   [OP_DIVIDE] = decimal_divide,
                                                   [OP_MODULO] = decimal_remainder};
    Rounding rounding = op == OP_DIVIDE ? ROUND_TO_ZERO : ROUND_HALF_AWAY;
    EACH_ROW (row, call) {
        Decimal a = vector_decimal(&call->args[0], row), b = vector_decimal(&call->args[1], row);
        if (!b.unscaled && (op == OP_DIVIDE || op == OP_MODULO)) return divided_by_zero(call);
        Int128 n;
        if (!operations[op](a, b, call->result.type, rounding, &n)) return tsql_overflow(call);
        vector_set_integer(&call->result, row, n);
    }
    return true;
}

static bool real_rows(Call *call, Operator op) {
    double most = call->result.type.kind == TYPE_FLOAT ? FLT_MAX : DBL_MAX;
    EACH_ROW (row, call) {
        double a = vector_get(&call->args[0], row).real, b = vector_get(&call->args[1], row).real;
        if (b == 0 && op == OP_DIVIDE) return divided_by_zero(call);
        double real = op == OP_ADD        ? a + b
                      : op == OP_SUBTRACT ? a - b
                      : op == OP_MULTIPLY ? a * b
                                          : a / b;
        if (!(fabs(real) <= most)) return tsql_overflow(call);
        vector_set(&call->result, row, &(Value){.type = call->result.type, .real = real});
    }
    return true;
}

// A datetime is a number of days since 1900.
static bool datetime_rows(Call *call, Operator op) {
    EACH_ROW (row, call) {
        int64_t span_us = ARG(call, 1, int64_t)[row] - BASE_DATE_US;
        Int128 us = apply_to_integers(op, ARG(call, 0, int64_t)[row], span_us);
        if (!tsql_fit_time(us, call->result.type, &us)) return tsql_overflow(call);
        RESULT(call, int64_t)[row] = (int64_t)us;
    }
    return true;
}

static bool arithmetic_kernel(Call *call) {
    Type type = call->result.type;
    Operator op = (Operator)call->function->variant;
    if (tsql_is_whole(type)) return integer_rows(call, op);
    if (type.kind == TYPE_DECIMAL) return decimal_rows(call, op);
    return type_is_real(type) ? real_rows(call, op) : datetime_rows(call, op);
}

#define OPERATOR(op, symbol) [op] = {.name = symbol, .kernel = arithmetic_kernel, .variant = op}
static const Function operators[] = {
    OPERATOR(OP_ADD, "+"),    OPERATOR(OP_SUBTRACT, "-"), OPERATOR(OP_MULTIPLY, "*"),
    OPERATOR(OP_DIVIDE, "/"), OPERATOR(OP_MODULO, "%"),   OPERATOR(OP_BIT_AND, "&"),
    OPERATOR(OP_BIT_OR, "|"), OPERATOR(OP_BIT_XOR, "^"),
};

const Expr *tsql_quotient(Typer *t, const Expr *a, const Expr *b, Type type, Pos pos) {
    return tsql_call(t, &operators[OP_DIVIDE], type, EXPRS(t->arena, a, b), pos);
}

// From the reference's page "Precision, scale, and length".
static Type decimal_result(Operator op, Type a, Type b) {
    enum { LEAST_REDUCED_SCALE = 6 };
    int whole_a = a.precision - a.scale, whole_b = b.precision - b.scale;
    int whole = MAX(whole_a, whole_b), scale = MAX(a.scale, b.scale);
    if (op == OP_MODULO) return DECIMAL(MIN(whole_a, whole_b) + scale, scale);
    if (op == OP_ADD || op == OP_SUBTRACT) {
        return DECIMAL(MIN(whole + scale + 1, MOST_PRECISION), MIN(scale, MOST_PRECISION - whole));
    }
    whole = op == OP_MULTIPLY ? whole_a + whole_b + 1 : whole_a + b.scale;
    scale =
        op == OP_MULTIPLY ? a.scale + b.scale : MAX(LEAST_REDUCED_SCALE, a.scale + b.precision + 1);
    if (whole + scale <= MOST_PRECISION) return DECIMAL(whole + scale, scale);
    return DECIMAL(MOST_PRECISION, MAX(MOST_PRECISION - whole, MIN(scale, LEAST_REDUCED_SCALE)));
}

bool tsql_is_literal(const Node *node) {
    while (node->kind == NODE_OPERATOR && node->operands.count == 1) node = node->operands.items[0];
    return node->kind == NODE_LITERAL;
}

// Beside a decimal, an integer literal counts only its own digits.
static Type digits_of(const Node *node, const Expr *e) {
    if (e->type.kind != TYPE_INT32 || e->kind != EXPR_CONSTANT || !tsql_is_literal(node)) {
        return tsql_as_decimal(e->type);
    }
    return DECIMAL(tsql_digit_count(e->value.integer), 0);
}

static bool is_defined(Operator op, Type type) {
    if (op >= OP_BIT_AND) return tsql_is_whole(type);
    if (op == OP_MODULO) return type_is_number(type) && !type_is_real(type);
    return type_is_number(type) || (tsql_is_datetime(type) && op <= OP_SUBTRACT);
}

static bool type_binary(Typer *t, const Node *node, Exprs args, const Expr **out) {
    const Function *function = &operators[node->op];
    Type type;
    TRY(tsql_unite(t, args.items[0]->type, args.items[1]->type, node->pos, &type));
    if (type.kind == TYPE_NULL) type = NULLABLE(INT32);
    if (node->op == OP_ADD && (type.kind == TYPE_STRING || type.kind == TYPE_BINARY)) {
        return tsql_concatenate(t, args, node->pos, out);
    }
    if (!is_defined(node->op, type)) return tsql_wrong_operand(t, function->name, type, node->pos);
    EACH (arg, args) {
        if (tsql_is_exact(type) && tsql_is_exact((*arg)->type)) continue;
        TRY(tsql_convert(t, *arg, type, (*arg)->pos, arg));
    }
    if (type.kind == TYPE_DECIMAL) {
        type = decimal_result(node->op, digits_of(node->operands.items[0], args.items[0]),
                              digits_of(node->operands.items[1], args.items[1]));
    }
    *out = tsql_call(t, function, type, args, node->pos);
    return true;
}

// -x is 0 - x, and ~x is x ^ all ones.
static bool type_unary(Typer *t, const Node *node, const Expr *e, const Expr **out) {
    *out = e;
    if (node->op == OP_PLUS || e->type.kind == TYPE_NULL) return true;
    Operator op = node->op == OP_NEGATE ? OP_SUBTRACT : OP_BIT_XOR;
    if (!tsql_is_numeric(e->type) || !is_defined(op, e->type)) {
        return tsql_wrong_operand(t, op == OP_SUBTRACT ? "-" : "~", e->type, node->pos);
    }
    Type type = type_nullable(e->type, false);
    Value other = {.type = type};
    if (op == OP_BIT_XOR) {
        other.integer = type.kind == TYPE_BOOL ? 1 : type.kind == TYPE_UINT8 ? UINT8_MAX : -1;
    } else if (type.kind == TYPE_UINT8) {
        type = TYPE(INT16);
    } else if (type_same(type, DECIMAL(10, 0)) && tsql_is_literal(node) &&
               e->value.integer == -(Int128)INT32_MIN) {
        type = TYPE(INT32);
    }
    Exprs args = EXPRS(t->arena, expr_constant(t->arena, other, node->pos), e);
    *out = tsql_call(t, &operators[op], type, args, node->pos);
    return true;
}

bool tsql_arithmetic(Typer *t, const Node *node, const Expr **out) {
    const Expr *a, *b;
    TRY(tsql_operand(t, node->operands.items[0], &a));
    if (node->operands.count == 1) return type_unary(t, node, a, out);
    return tsql_operand(t, node->operands.items[1], &b) &&
           type_binary(t, node, EXPRS(t->arena, a, b), out);
}
