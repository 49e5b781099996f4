#include "plan/bounds.h"

#include "expr/cast.h"

// column op constant
typedef struct {
    const Expr *column;
    Operator op;
    Value constant;
    bool two_valued;
} Test;

static bool as_test(const Expr *a, Operator op, const Expr *b, bool two_valued, Test *out) {
    static const Operator mirrored[] = {
        [OP_EQUAL] = OP_EQUAL,
        [OP_NOT_EQUAL] = OP_NOT_EQUAL,
        [OP_LESS] = OP_GREATER,
        [OP_GREATER] = OP_LESS,
        [OP_LESS_EQUAL] = OP_GREATER_EQUAL,
        [OP_GREATER_EQUAL] = OP_LESS_EQUAL,
    };
    bool swaps = a->kind == EXPR_CONSTANT;
    const Expr *constant = swaps ? a : b;
    *out = (Test){expr_unwidened(swaps ? b : a), swaps ? mirrored[op] : op, constant->value,
                  two_valued};
    return constant->kind == EXPR_CONSTANT && out->column->kind == EXPR_COLUMN;
}

static ColumnStats stats_of(const Bounds *bounds, const Expr *column) {
    if (!bounds->stats) return (ColumnStats){.nulls = -1};
    return bounds->stats[fields_find(bounds->fields, column->column)];
}

static bool may_have_values(const Bounds *bounds, ColumnStats stats) {
    return bounds->rows < 0 || stats.nulls != bounds->rows;
}

// The sign of bound - constant, or `unknown`.
static int compare_bound(const Bounds *bounds, bool known, Value bound, Value constant,
                         int unknown) {
    if (!known) return unknown;
    if (type_widens(bound.type, constant.type)) {
        const Expr *wide =
            expr_widen(bounds->arena, expr_constant(bounds->arena, bound, NOWHERE), constant.type);
        return value_compare(&wide->value, &constant);
    }
    bool is_alike =
        bound.type.kind == constant.type.kind && bound.type.scale == constant.type.scale;
    return is_alike ? value_compare(&bound, &constant) : unknown;
}

static bool test_may_be(const Bounds *bounds, Test test, bool truth) {
    if (test.constant.null) return true;
    ColumnStats stats = stats_of(bounds, test.column);
    if (test.two_valued && stats.nulls != 0 && truth == (test.op == OP_NOT_EQUAL)) return true;
    if (!may_have_values(bounds, stats)) return false;
    int low = compare_bound(bounds, stats.has_min, stats.min, test.constant, -1);
    int high = compare_bound(bounds, stats.has_max, stats.max, test.constant, 1);
    switch (test.op) {
    case OP_LESS: return truth ? low < 0 : high >= 0;
    case OP_LESS_EQUAL: return truth ? low <= 0 : high > 0;
    case OP_GREATER: return truth ? high > 0 : low <= 0;
    case OP_GREATER_EQUAL: return truth ? high >= 0 : low < 0;
    default: return truth == (test.op == OP_EQUAL) ? low <= 0 && high >= 0 : low || high;
    }
}

static bool compare_may_be(const Bounds *bounds, const Expr *e, size_t other, Operator op,
                           bool truth) {
    Test test;
    return !as_test(e->args.items[0], op, e->args.items[other], e->two_valued, &test) ||
           test_may_be(bounds, test, truth);
}

static bool may_be(const Bounds *bounds, const Expr *e, bool truth) {
    for (size_t i = 0; bounds->answers && i < bounds->settled.count; i++) {
        if (bounds->settled.items[i] == e)
            return !bounds->answers[i].null && bounds->answers[i].integer == truth;
    }
    switch (e->kind) {
    case EXPR_CONSTANT: return !e->value.null && e->value.integer == truth;
    case EXPR_NOT: return may_be(bounds, e->args.items[0], !truth);
    case EXPR_COMPARE: return compare_may_be(bounds, e, 1, e->op, truth);
    case EXPR_IS_NULL: {
        const Expr *column = expr_unwidened(e->args.items[0]);
        if (column->kind != EXPR_COLUMN) return true;
        ColumnStats stats = stats_of(bounds, column);
        return truth ? stats.nulls != 0 : may_have_values(bounds, stats);
    }
    case EXPR_IN:
        for (size_t i = 1; i < e->args.count; i++) {
            if (compare_may_be(bounds, e, i, OP_EQUAL, truth) == truth) return truth;
        }
        return !truth;
    case EXPR_AND:
    case EXPR_OR: {
        bool one_suffices = truth == (e->kind == EXPR_OR);
        EACH (arg, e->args) {
            if (may_be(bounds, *arg, truth) == one_suffices) return one_suffices;
        }
        return !one_suffices;
    }
    default: return true;
    }
}

bool may_hold(const Bounds *bounds, const Expr *condition) {
    return !condition || may_be(bounds, condition, true);
}

// Adds the value, in the field's type, that the comparison with operand `other` takes.
static bool add_equal(Arena *arena, const Expr *e, size_t other, Field field, Values *out) {
    Test test;
    TRY(as_test(e->args.items[0], OP_EQUAL, e->args.items[other], e->two_valued, &test) &&
        test.column->column == field.id);
    Value value = test.constant;
    if (type_is_integer(field.type) && type_is_integer(value.type)) {
        if (!value.null &&
            (value.integer < type_min(field.type) || value.integer > type_max(field.type)))
            return true;
    } else {
        TRY(value.type.kind == field.type.kind && value.type.scale == field.type.scale);
    }
    value.type = field.type;
    APPEND(arena, out, value);
    return true;
}

bool possible_values(Arena *arena, const Expr *e, Field field, Values *out) {
    size_t before = out->count;
    switch (e->kind) {
    case EXPR_COMPARE: return e->op == OP_EQUAL && add_equal(arena, e, 1, field, out);
    case EXPR_IN:
        for (size_t i = 1; i < e->args.count; i++) TRY(add_equal(arena, e, i, field, out));
        return true;
    case EXPR_IS_NULL:
        APPEND(arena, out, value_null(field.type));
        return e->args.items[0]->kind == EXPR_COLUMN && e->args.items[0]->column == field.id;
    case EXPR_OR:
        EACH (arg, e->args) TRY(possible_values(arena, *arg, field, out));
        return true;
    case EXPR_AND:
        EACH (arg, e->args) {
            if (possible_values(arena, *arg, field, out)) return true;
            out->count = before;
        }
        return false;
    default: return false;
    }
}
