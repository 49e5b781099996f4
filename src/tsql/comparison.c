// Comparisons and IN.
#include "expr/decimal.h"
#include "tsql/typing.h"

// Gives a constant number the type of what it is compared with, if that keeps its value, so that
// a column stays bare and its statistics can prune.
static const Expr *adapt_constant(Typer *t, const Expr *e, Type to) {
    if (e->kind != EXPR_CONSTANT || e->value.null || !tsql_is_exact(e->type) ||
        !tsql_is_exact(to)) {
        return e;
    }
    Decimal number = {e->value.integer, e->type.scale};
    Int128 low, high, most = tsql_most(to);
    if (!decimal_rescale(number, tsql_as_decimal(to), ROUND_FLOOR, &low) ||
        !decimal_rescale(number, tsql_as_decimal(to), ROUND_CEILING, &high) || low != high ||
        low < tsql_least(to) || low > most) {
        return e;
    }
    return expr_constant(t->arena, value_integer(type_nullable(to, false), low), e->pos);
}

// Nothing is cut, padded or rounded to be compared, unless it is text that stands for another type.
static bool convert_to_compare(Typer *t, Type type, const Expr **e) {
    Type from = (*e)->type;
    if (from.kind == type.kind && tsql_is_temporal(from) == tsql_is_temporal(type) &&
        from.precision == type.precision && from.scale == type.scale) {
        return true;
    }
    if (tsql_has_length(type)) {
        type.length = 0;
        type.flavor &= ~FLAVOR_FIXED;
    } else if (tsql_is_temporal(from) || (tsql_is_temporal(type) && !tsql_is_datetime(type))) {
        if (type.kind == TYPE_TIMESTAMP) type = TYPE(TIMESTAMP);
        if (tsql_is_time(type)) type = tsql_time(MOST_FRACTION_DIGITS);
        if (tsql_is_offset(type)) type = tsql_datetimeoffset(MOST_FRACTION_DIGITS);
    }
    return tsql_convert(t, *e, type, (*e)->pos, e);
}

static bool decimal_order_kernel(Call *call) {
    Type common = DECIMAL(MOST_PRECISION, MAX(call->args[0].type.scale, call->args[1].type.scale));
    EACH_ROW (row, call) {
        Decimal a = vector_decimal(&call->args[0], row), b = vector_decimal(&call->args[1], row);
        Int128 x, y;
        // Only the one with the lesser scale can overflow, and it is then the further from zero.
        if (!decimal_rescale(a, common, ROUND_TO_ZERO, &x)) {
            x = a.unscaled, y = 0;
        } else if (!decimal_rescale(b, common, ROUND_TO_ZERO, &y)) {
            x = 0, y = b.unscaled;
        }
        RESULT(call, int32_t)[row] = (x > y) - (x < y);
    }
    return true;
}

static const Function decimal_order = {
    .name = "comparison", .kernel = decimal_order_kernel, .safe = true};

static bool loses_digits(Type from, Type to) {
    return tsql_is_exact(from) && to.kind == TYPE_DECIMAL && from.scale > to.scale;
}

bool tsql_compare(Typer *t, Operator op, const Expr *a, const Expr *b, Pos pos, const Expr **out) {
    const Expr *sides[] = {a, b};
    tsql_expect(t, a, b->type, false);
    tsql_expect(t, b, a->type, false);
    TRY(tsql_share_collation(t, (Exprs){sides, 2, 2}, true, pos));
    b = adapt_constant(t, sides[1], sides[0]->type);
    a = adapt_constant(t, sides[0], b->type);
    Type type;
    TRY(tsql_unite(t, a->type, b->type, pos, &type));
    if (loses_digits(a->type, type) || loses_digits(b->type, type)) {
        a = tsql_call(t, &decimal_order, TYPE(INT32), EXPRS(t->arena, a, b), pos);
        b = tsql_int(t, 0, pos);
    } else {
        TRY(convert_to_compare(t, type, &a) && convert_to_compare(t, type, &b));
    }
    bool ordering = op != OP_EQUAL && op != OP_NOT_EQUAL;
    *out = expr_compare(t->arena, op, false, tsql_key(t, a, ordering), tsql_key(t, b, ordering));
    return true;
}

// Each value is compared on its own. Those that leave the subject alike share one list.
bool tsql_in(Typer *t, Exprs args, Pos pos, const Expr **out) {
    Exprs list = {0}, tests = {0};
    for (size_t i = 1; i < args.count; i++) {
        const Expr *test;
        TRY(tsql_compare(t, OP_EQUAL, args.items[0], args.items[i], pos, &test));
        if (!list.count) APPEND(t->arena, &list, test->args.items[0]);
        if (expr_equal(list.items[0], test->args.items[0])) {
            APPEND(t->arena, &list, test->args.items[1]);
        } else {
            APPEND(t->arena, &tests, test);
        }
    }
    APPEND(t->arena, &tests, expr_in(t->arena, false, list));
    *out = expr_logic(t->arena, EXPR_OR, tests);
    return true;
}
