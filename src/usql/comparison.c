// Types the tests. They are never null, and stay plain comparisons wherever C#'s rules allow, so
// that joins and the elimination of partitions can see them.
#include <math.h>

#include "expr/like.h"
#include "usql/kernels.h"

// Whether the others are constants of `e`'s integer type, so that `e` need not be converted.
static bool holds_the_others(const Expr *e, Exprs operands) {
    TRY(type_is_integer(e->type));
    EACH (other, operands) {
        if (*other == e || expr_is_null_constant(*other)) continue;
        TRY((*other)->kind == EXPR_CONSTANT && type_is_integer((*other)->type));
        Int128 n = (*other)->value.integer;
        TRY(n >= type_min(e->type) && n <= type_max(e->type));
    }
    return true;
}

// Gives all operands one type.
static bool unify(const Site *at, const char *op, Exprs *operands) {
    const Expr *leader = operands->items[0];
    EACH (e, *operands) {
        bool leads = leader->type.kind == TYPE_NULL ||
                     (leader->kind == EXPR_CONSTANT && (*e)->kind != EXPR_CONSTANT);
        if (leads) leader = *e;
    }
    Type type = leader->type;
    const Expr *stranger = NULL;
    EACH (e, *operands) {
        if ((*e)->type.kind != TYPE_NULL && !type_same((*e)->type, type)) stranger = *e;
    }
    if (stranger && !promote(*operands, &type)) {
        return refuse_operands(at, op, leader->type, stranger->type);
    }
    *operands =
        convert_all(at, *operands, holds_the_others(leader, *operands) ? leader->type : type);
    return true;
}

static bool check_comparable(const Site *at, Operator op, Type type) {
    bool ordered = type.kind != TYPE_BOOL && type.kind != TYPE_GUID;
    bool has_values = type.kind == TYPE_STRING || !type_is_reference(type);
    if (shape_kind(type)) {
        refuse_operands(at, operator_text(op), type, type);
        if (type_is_sequence(type))
            diag_hint(at->diag, "a.SequenceEqual(b) compares the elements.");
        return false;
    }
    return (has_values && (ordered || op <= OP_NOT_EQUAL)) ||
           refuse_operands(at, operator_text(op), type, type);
}

static bool may_be_nan(const Expr *e) {
    if (!type_is_real(e->type)) return false;
    if (e->kind == EXPR_CONSTANT) return !e->value.null && isnan(e->value.real);
    bool is_cast = e->kind == EXPR_CALL && (e->function->widens || e->function == &wrapping_cast);
    return !is_cast || may_be_nan(e->args.items[0]);
}

static bool is_not_nan(Call *call) {
    EACH_ROW (row, call) {
        Value value = vector_get(&call->args[0], row);
        RESULT(call, bool)[row] = value.null || !isnan(value.real);
    }
    return true;
}

// EXPR_COMPARE puts NaN above all numbers and equal to itself, so it is wrong only where the side
// that it finds greater or equal is NaN.
static bool compare(const Site *at, Operator op, const Expr *a, const Expr *b, const Expr **out) {
    static const Function is_number = {"IsNaN", "(isnan($1) IS NOT TRUE)", is_not_nan,
                                       .sees_null = true, .safe = true};
    const Expr *suspect = op == OP_LESS || op == OP_LESS_EQUAL ? b : a;
    if (!may_be_nan(suspect) || (op <= OP_NOT_EQUAL && !may_be_nan(b))) {
        *out = expr_compare(at->arena, op, true, a, b);
        return true;
    }
    TRY(check_repeatable(at, suspect));
    const Expr *test = expr_compare(at->arena, op == OP_NOT_EQUAL ? OP_EQUAL : op, true, a, b);
    const Expr *guard = site_call(at, &is_number, TYPE(BOOL), EXPRS(at->arena, suspect));
    *out = expr_logic(at->arena, EXPR_AND, EXPRS(at->arena, test, guard));
    if (op == OP_NOT_EQUAL) *out = expr_not(at->arena, *out);
    return true;
}

bool type_comparison(const Site *at, Operator op, const Expr *a, const Expr *b, const Expr **out) {
    Exprs operands = EXPRS(at->arena, a, b);
    TRY(unify(at, operator_text(op), &operands));
    if (op <= OP_NOT_EQUAL && (expr_is_null_constant(a) || expr_is_null_constant(b))) {
        *out = expr_is_null(at->arena, expr_is_null_constant(a) ? b : a);
        if (op == OP_NOT_EQUAL) *out = expr_not(at->arena, *out);
        return true;
    }
    TRY(check_comparable(at, op, operands.items[0]->type));
    return compare(at, op, operands.items[0], operands.items[1], out);
}

bool type_in(const Site *at, Exprs operands, const Expr **out) {
    TRY(unify(at, "IN", &operands));
    const Expr *subject = operands.items[0];
    TRY(check_comparable(at, OP_EQUAL, subject->type));
    Exprs plain = EXPRS(at->arena, subject), tests = {0};
    for (size_t i = 1; i < operands.count; i++) {
        if (may_be_nan(operands.items[i])) {
            TRY(compare(at, OP_EQUAL, subject, operands.items[i], PUSH(at->arena, &tests)));
        } else {
            APPEND(at->arena, &plain, operands.items[i]);
        }
    }
    if (plain.count > 1) APPEND(at->arena, &tests, expr_in(at->arena, true, plain));
    *out = expr_logic(at->arena, EXPR_OR, tests);
    return true;
}

// A null is like nothing.
static bool like(Call *call) {
    const Like *compiled = NULL;
    Str pattern = {0};
    int32_t escape = NO_ESCAPE;
    EACH_ROW (row, call) {
        RESULT(call, bool)[row] = false;
        if (vector_is_null(&call->args[0], row) || vector_is_null(&call->args[1], row)) continue;
        int32_t row_escape = call->arg_count > 2 ? ARG(call, 2, uint16_t)[row] : NO_ESCAPE;
        if (!compiled || row_escape != escape || !str_equal(pattern, call_text(call, 1, row))) {
            pattern = call_text(call, 1, row);
            escape = row_escape;
            compiled = like_compile(call->arena, pattern, escape, false);
        }
        RESULT(call, bool)[row] = like_match(compiled, call_text(call, 0, row));
    }
    return true;
}

bool type_like(const Site *at, Exprs operands, const Expr **out) {
    static const Function function = {"LIKE", .kernel = like, .sees_null = true, .safe = true};
    for (size_t i = 0; i < operands.count; i++) {
        Type type = i < 2 ? NULLABLE(STRING) : TYPE(CHAR);
        TRY(convert_implicitly(at, operands.items[i], type, &operands.items[i]));
    }
    *out = site_call(at, &function, TYPE(BOOL), operands);
    return true;
}
