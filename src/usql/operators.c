// Types the operators that compute a value: promotion, lifting, and what + means for each type.
#include "usql/classes.h"
#include "usql/kernels.h"

const char *operator_text(Operator op) {
    static const char *const texts[] = {[OP_ADD] = "+",         [OP_SUBTRACT] = "-",
                                        [OP_MULTIPLY] = "*",    [OP_DIVIDE] = "/",
                                        [OP_MODULO] = "%",      [OP_BIT_AND] = "&",
                                        [OP_BIT_OR] = "|",      [OP_BIT_XOR] = "^",
                                        [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>",
                                        [OP_EQUAL] = "==",      [OP_NOT_EQUAL] = "!=",
                                        [OP_LESS] = "<",        [OP_LESS_EQUAL] = "<=",
                                        [OP_GREATER] = ">",     [OP_GREATER_EQUAL] = ">=",
                                        [OP_NEGATE] = "-",      [OP_PLUS] = "+",
                                        [OP_NOT] = "!",         [OP_BIT_NOT] = "~"};
    return texts[op];
}

static bool either_is(Type a, Type b, TypeKind kind) { return a.kind == kind || b.kind == kind; }

bool refuse_operands(const Site *at, const char *op, Type a, Type b) {
    diag_set(at->diag, E_TYPE_MISMATCH, at->pos, "cannot apply %s to %s and %s", op,
             csharp_name(at->arena, a), csharp_name(at->arena, b));
    if (either_is(a, b, TYPE_DECIMAL) && (type_is_real(a) || type_is_real(b))) {
        diag_hint(at->diag, "Cast one side, or write a decimal literal, as in 1.5m.");
    } else if (either_is(a, b, TYPE_STRING) && a.kind != b.kind) {
        Type other = a.kind == TYPE_STRING ? b : a;
        if (!type_is_storable(other) || type_is_reference(other)) return false;
        diag_hint(at->diag, "Convert one side, with %s.Parse(...) or ToString().",
                  type_name(other));
    }
    return false;
}

static bool is_enumeration(Type t) { return t.kind == TYPE_ENUM && !type_is_reference(t); }
static bool is_bitwise(Operator op) { return op >= OP_BIT_AND && op <= OP_BIT_XOR; }

// A chain of + is one call.
static const Expr *concatenate(const Site *at, Exprs operands) {
    Exprs parts = {0};
    EACH (operand, operands) {
        if ((*operand)->kind == EXPR_CALL && (*operand)->function == &concatenation) {
            EACH (part, (*operand)->args) APPEND(at->arena, &parts, *part);
        } else if (!expr_is_null_constant(*operand)) {
            APPEND(at->arena, &parts, *operand);
        }
    }
    return site_call(at, &concatenation, NULLABLE(STRING), parts);
}

// The functions below give null where their operator does not apply.

static const Expr *on_numbers(const Site *at, Operator op, Exprs operands) {
    const Expr *a = operands.items[0], *b = operands.items[1];
    bool shifts = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    Type type;
    if (!promote(shifts ? EXPRS(at->arena, a) : operands, &type)) return NULL;
    if (op > OP_MODULO && !type_is_integer(type)) return NULL;
    if (shifts && !type_converts(b->type, TYPE(INT32))) return NULL;
    // A product with an integer that is left as it is needs no division.
    bool scales = op == OP_MULTIPLY && type.kind == TYPE_DECIMAL;
    if (!scales || !type_is_integer(a->type)) a = convert(at, a, type);
    if (!scales || !type_is_integer(b->type)) b = convert(at, b, shifts ? TYPE(INT32) : type);
    return lifted_call(at, arithmetic_function(op, type, at->checked, b), type,
                       EXPRS(at->arena, a, b));
}

static const Expr *on_bools(const Site *at, Operator op, Exprs operands) {
    EACH (operand, operands) {
        if (!is_bitwise(op) || !type_converts((*operand)->type, TYPE(BOOL))) return NULL;
    }
    operands = convert_all(at, operands, TYPE(BOOL));
    const Expr *a = operands.items[0], *b = operands.items[1];
    if (op == OP_BIT_XOR) return expr_compare(at->arena, OP_NOT_EQUAL, false, a, b);
    if (!b->can_fail) return expr_logic(at->arena, op == OP_BIT_AND ? EXPR_AND : EXPR_OR, operands);
    return lifted_call(at, arithmetic_function(op, TYPE(BOOL), false, b), TYPE(BOOL), operands);
}

static const Expr *on_times(const Site *at, Operator op, Exprs operands) {
    static const struct {
        ClassId left;
        Operator op;
        ClassId right, result;
    } rules[] = {
        {CS_TIMESPAN, OP_ADD, CS_TIMESPAN, CS_TIMESPAN},
        {CS_TIMESPAN, OP_SUBTRACT, CS_TIMESPAN, CS_TIMESPAN},
        {CS_DATETIME, OP_ADD, CS_TIMESPAN, CS_DATETIME},
        {CS_DATETIME, OP_SUBTRACT, CS_TIMESPAN, CS_DATETIME},
        {CS_DATETIME, OP_SUBTRACT, CS_DATETIME, CS_TIMESPAN},
        {CS_OFFSET, OP_ADD, CS_TIMESPAN, CS_OFFSET},
        {CS_OFFSET, OP_SUBTRACT, CS_TIMESPAN, CS_OFFSET},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].op != op || rules[i].left != class_of(operands.items[0]->type) ||
            rules[i].right != class_of(operands.items[1]->type)) {
            continue;
        }
        return lifted_call(at, op == OP_ADD ? &time_add : &time_subtract,
                           class_type(rules[i].result), operands);
    }
    return NULL;
}

// E + int, int + E and E - int are an E, as is E | E; E - E is an int.
static const Expr *on_enumerations(const Site *at, Operator op, Exprs operands) {
    Type a = operands.items[0]->type, b = operands.items[1]->type;
    Type type = is_enumeration(a) ? a : b, other = is_enumeration(a) ? b : a;
    bool both = type_same(a, b);
    bool applies = both ? op == OP_SUBTRACT || is_bitwise(op)
                        : op <= OP_SUBTRACT && type_converts(other, TYPE(INT32));
    if (!applies) return NULL;
    const Expr *number = on_numbers(at, op, convert_all(at, operands, TYPE(INT32)));
    return both && op == OP_SUBTRACT ? number : convert(at, number, type);
}

bool type_binary(const Site *at, Operator op, const Expr *a, const Expr *b, const Expr **out) {
    Exprs operands = EXPRS(at->arena, a, b);
    if (op == OP_ADD && either_is(a->type, b->type, TYPE_STRING)) {
        *out = concatenate(at, operands);
    } else if (either_is(a->type, b->type, TYPE_BOOL)) {
        *out = on_bools(at, op, operands);
    } else if (is_enumeration(a->type) || is_enumeration(b->type)) {
        *out = on_enumerations(at, op, operands);
    } else {
        *out = on_times(at, op, operands);
        if (!*out) *out = on_numbers(at, op, operands);
    }
    return *out || refuse_operands(at, operator_text(op), a->type, b->type);
}

static const Expr *negate(const Site *at, const Expr *e, Type type) {
    if (type.kind == TYPE_UINT64) return NULL;
    if (type.kind == TYPE_UINT32) type = TYPE(INT64);
    if (type_is_real(type)) {  // 0 - x would lose the sign of a zero.
        const Expr *minus_one = site_constant(at, value_real(type, -1));
        return on_numbers(at, OP_MULTIPLY, EXPRS(at->arena, e, minus_one));
    }
    Exprs operands = EXPRS(at->arena, site_constant(at, value_integer(type, 0)), e);
    return (type.kind == TYPE_TIMESPAN ? on_times : on_numbers)(at, OP_SUBTRACT, operands);
}

static const Expr *complement(const Site *at, const Expr *e, Type type) {
    if (!type_is_integer(type)) return NULL;
    Value ones = value_integer(type, type_is_unsigned(type) ? type_max(type) : -1);
    return on_numbers(at, OP_BIT_XOR, EXPRS(at->arena, e, site_constant(at, ones)));
}

bool type_unary(const Site *at, Operator op, const Expr *operand, const Expr **out) {
    Type type = type_nullable(operand->type, false);
    *out = NULL;
    if (op == OP_NOT) {
        if (type.kind == TYPE_BOOL) *out = expr_not(at->arena, operand);
    } else if (type.kind == TYPE_TIMESPAN || promote(EXPRS(at->arena, operand), &type)) {
        *out = op == OP_PLUS ? convert(at, operand, type)
                             : (op == OP_NEGATE ? negate : complement)(at, operand, type);
    }
    return *out || REFUSE(at, E_TYPE_MISMATCH, "cannot apply %s to %s", operator_text(op),
                          csharp_name(at->arena, operand->type));
}
