#include "plan/bounds.h"

#include <math.h>

#include "catalog/ranges.h"
#include "convert/calendar.h"
#include "convert/collation.h"
#include "expr/cast.h"

// column op constant, or key(column) op constant
typedef struct {
    const Expr *column;
    const Expr *key;  // The call of a collation's key, or null.
    Operator op;
    Value constant;
    bool two_valued;
} Test;

static bool is_key(const Expr *e) {
    return e->kind == EXPR_CALL && (e->function->match_key || e->function->order_key);
}

static const Expr *without_key(const Expr *e) {
    return expr_unwidened(is_key(e) ? e->args.items[0] : e);
}

// COLLATE may have put another collation in place of the column's.
static bool follows_column(const Expr *key, Type column) {
    Type type = key->args.items[0]->type;
    return type.kind == column.kind && type.collation == column.collation &&
           collation_is_plain(type) == collation_is_plain(column);
}

const Expr *expr_hashed_column(const Expr *e, Fields fields) {
    const Expr *column = without_key(e);
    int place = column->kind == EXPR_COLUMN ? fields_find(fields, column->column) : -1;
    if (place < 0) return NULL;
    if (!is_key(e)) return column;
    Type type = fields.items[place].type;
    bool is_plain = collation_is_plain(type) && collation_is_plain(e->args.items[0]->type);
    return is_plain || follows_column(e, type) ? column : NULL;
}

static bool as_test(const Expr *a, Operator op, const Expr *b, bool two_valued, Test *out) {
    bool swaps = a->kind == EXPR_CONSTANT;
    const Expr *constant = swaps ? a : b, *operand = swaps ? b : a;
    *out = (Test){without_key(operand), is_key(operand) ? operand : NULL,
                  swaps ? operator_mirrored(op) : op, constant->value, two_valued};
    return constant->kind == EXPR_CONSTANT && out->column->kind == EXPR_COLUMN;
}

static ColumnStats stats_of(const Bounds *bounds, const Expr *column) {
    int place = fields_find(bounds->fields, column->column);
    return bounds->stats && place >= 0 ? bounds->stats[place] : (ColumnStats){.nulls = -1};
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

// Makes the constant comparable with the column's bounds. Those of a file are in byte order, which
// says nothing about a collation's; those of a RANGE partition are in that of the column's own.
static bool align_constant(const Bounds *bounds, Test *test) {
    if (!bounds->collated || !type_has_cells(test->constant.type)) return !test->key;
    Type type = bounds->fields.items[fields_find(bounds->fields, test->column->column)].type;
    TRY(!test->key || follows_column(test->key, type));
    if (test->key && test->key->function->order_key) {
        test->constant.type = TYPE(BINARY);
        return true;
    }
    TRY(test->op == OP_EQUAL && test->constant.type.kind == type.kind);
    test->constant = range_key(bounds->arena, value_text(type, test->constant.text));
    return true;
}

static bool test_may_be(const Bounds *bounds, Test test, bool truth) {
    if (test.constant.null) return true;
    ColumnStats stats = stats_of(bounds, test.column);
    if (test.two_valued && stats.nulls != 0 && truth == (test.op == OP_NOT_EQUAL)) return true;
    if (!may_have_values(bounds, stats)) return false;
    if ((!stats.has_min && !stats.has_max) || !align_constant(bounds, &test)) return true;
    int low = compare_bound(bounds, stats.has_min, stats.min, test.constant, -1);
    int high = compare_bound(bounds, stats.has_max, stats.max, test.constant, 1);
    if (!low && bounds->excludes_min) low = 1;
    if (!high && bounds->excludes_max) high = -1;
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

static int scale_of(Type type) { return type.kind == TYPE_DECIMAL ? type.scale : 0; }

// Undoes a widening cast to `value`. If no `type` widens to just that, any result will do.
static bool narrow(Value value, Type type, Value *out) {
    *out = value;
    out->type = type;
    if (value.null || type_has_cells(type)) return value.null || value.type.kind == type.kind;
    if (type_is_real(type)) return type_is_real(value.type);
    if (type_is_real(value.type)) {
        out->integer = fabs(value.real) < 0x1p64 ? (Int128)value.real : 0;
        return type_is_integer(type);
    }
    if (type.kind == TYPE_DATE && value.type.kind == TYPE_TIMESTAMP) out->integer /= DAY_US;
    TRY(scale_of(value.type) >= scale_of(type));
    out->integer /= power_of_ten(scale_of(value.type) - scale_of(type));
    return true;
}

// Adds the value, in the field's type, that the comparison with operand `other` takes.
static bool add_equal(Arena *arena, const Expr *e, size_t other, Field field, bool hashed,
                      Values *out) {
    Test test;
    Value value;
    TRY(as_test(e->args.items[0], OP_EQUAL, e->args.items[other], e->two_valued, &test) &&
        test.column->column == field.id);
    if (test.key)
        TRY(hashed && test.key->function->match_key &&
            expr_hashed_column(test.key, (Fields){&field, 1, 1}));
    TRY(narrow(test.constant, field.type, &value));
    if (value.null || !type_is_integer(field.type) ||
        (value.integer >= type_min(field.type) && value.integer <= type_max(field.type)))
        APPEND(arena, out, value);
    return true;
}

bool possible_values(Arena *arena, const Expr *e, Field field, bool hashed, Values *out) {
    size_t before = out->count;
    switch (e->kind) {
    case EXPR_COMPARE: return e->op == OP_EQUAL && add_equal(arena, e, 1, field, hashed, out);
    case EXPR_IN:
        for (size_t i = 1; i < e->args.count; i++) TRY(add_equal(arena, e, i, field, hashed, out));
        return true;
    case EXPR_IS_NULL:
        APPEND(arena, out, value_null(field.type));
        return e->args.items[0]->kind == EXPR_COLUMN && e->args.items[0]->column == field.id;
    case EXPR_OR:
        EACH (arg, e->args) TRY(possible_values(arena, *arg, field, hashed, out));
        return true;
    case EXPR_AND:
        EACH (arg, e->args) {
            if (possible_values(arena, *arg, field, hashed, out)) return true;
            out->count = before;
        }
        return false;
    default: return false;
    }
}
