// The arithmetic and bitwise operators and their result types.
#include "tsql/arithmetic_kernel.h"
#include "tsql/builtin.h"

#define OPERATOR(op, symbol)                                           \
    [op] = {{symbol, .kernel = tsql_arithmetic_kernel, .variant = op}, \
            SAFE(symbol, tsql_arithmetic_kernel, op)}
static const struct {
    Function checked, safe;
} operators[] = {
    OPERATOR(OP_ADD, "+"),    OPERATOR(OP_SUBTRACT, "-"), OPERATOR(OP_MULTIPLY, "*"),
    OPERATOR(OP_DIVIDE, "/"), OPERATOR(OP_MODULO, "%"),   OPERATOR(OP_BIT_AND, "&"),
    OPERATOR(OP_BIT_OR, "|"), OPERATOR(OP_BIT_XOR, "^"),
};

// The engine may share an operation that cannot fail, and move it past filters and joins.
static bool cannot_fail(Operator op, Type type, const Expr *right) {
    if (op >= OP_BIT_AND) return true;
    bool has_room =
        type.kind == TYPE_DECIMAL && !tsql_is_money(type) && type.precision < MOST_PRECISION;
    if (op <= OP_MULTIPLY) return has_room;
    return (has_room || tsql_is_whole(type)) && right->kind == EXPR_CONSTANT &&
           right->value.integer > 0;
}

static const Expr *operate(Typer *t, Operator op, Type type, Exprs args, Pos pos) {
    bool safe = cannot_fail(op, type, args.items[1]);
    return tsql_call(t, safe ? &operators[op].safe : &operators[op].checked, type, args, pos);
}

const Expr *tsql_quotient(Typer *t, const Expr *a, const Expr *b, Type type, Pos pos) {
    return operate(t, OP_DIVIDE, type, EXPRS(t->arena, a, b), pos);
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
    if (tsql_is_datetime(type)) return op <= OP_SUBTRACT;
    return type.kind != TYPE_BOOL &&
           (op == OP_MODULO ? tsql_is_exact(type) : tsql_is_numeric(type));
}

static bool type_binary(Typer *t, const Node *node, Exprs args, const Expr **out) {
    Type type;
    if (node->op > OP_BIT_XOR) return fail_unsupported(t->diag, node->pos, "<< and >>");
    TRY(tsql_unite(t, args.items[0]->type, args.items[1]->type, node->pos, &type));
    if (type.kind == TYPE_NULL) type = NULLABLE(INT32);
    if (node->op == OP_ADD && tsql_has_length(type)) {
        return tsql_concatenate(t, args, node->pos, out);
    }
    if (!is_defined(node->op, type))
        return tsql_wrong_operand(t, operators[node->op].checked.name, type, node->pos);
    EACH (arg, args) {
        if (tsql_is_exact(type) && tsql_is_exact((*arg)->type)) continue;
        TRY(tsql_convert(t, *arg, type, (*arg)->pos, arg));
    }
    if (type.kind == TYPE_DECIMAL && !tsql_is_money(type)) {
        Type digits = decimal_result(node->op, digits_of(node->operands.items[0], args.items[0]),
                                     digits_of(node->operands.items[1], args.items[1]));
        type.precision = digits.precision;
        type.scale = digits.scale;
    }
    *out = operate(t, node->op, type, args, node->pos);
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
    } else if (type.precision == 10 && !type.scale && tsql_is_literal(node) &&
               e->value.integer == -(Int128)INT32_MIN) {
        type = TYPE(INT32);
    }
    Exprs args = EXPRS(t->arena, expr_constant(t->arena, other, node->pos), e);
    *out = operate(t, op, type, args, node->pos);
    return true;
}

bool tsql_arithmetic(Typer *t, const Node *node, const Expr **out) {
    const Expr *a, *b;
    TRY(tsql_operand(t, node->operands.items[0], &a));
    if (node->operands.count == 1) return type_unary(t, node, a, out);
    return tsql_operand(t, node->operands.items[1], &b) &&
           type_binary(t, node, EXPRS(t->arena, a, b), out);
}
