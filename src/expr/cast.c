#include "expr/cast.h"

#include "convert/calendar.h"

static const Function widen = {.name = "cast", .sql = "CAST($1 AS $T)", .widens = true};

static bool is_whole(Type type) {
    return type_is_integer(type) || type.kind == TYPE_CHAR || type.kind == TYPE_BOOL;
}

bool type_widens(Type from, Type to) {
    if (from.kind == TYPE_DATE) return to.kind == TYPE_TIMESTAMP;
    if (from.kind == TYPE_FLOAT) return to.kind == TYPE_DOUBLE;
    if (from.kind == TYPE_DECIMAL) {
        return to.kind == TYPE_DECIMAL && to.scale >= from.scale &&
               to.precision - to.scale >= from.precision - from.scale;
    }
    TRY(is_whole(from) && type_is_number(to));
    Int128 most = from.kind == TYPE_BOOL ? 1 : type_max(from);
    if (type_is_real(to)) return type_width(from) < type_width(to);
    if (to.kind == TYPE_DECIMAL) return most < power_of_ten(to.precision - to.scale);
    return type_min(to) <= type_min(from) && most <= type_max(to);
}

Value value_widen(const Value *value, Type to) {
    if (value->null) return value_null(to);
    if (type_has_cells(to)) return value_text(to, value->text);
    if (type_is_real(value->type)) return value_real(to, value->real);
    if (type_is_real(to)) return value_real(to, (double)value->integer);
    if (value->type.kind == TYPE_DATE && to.kind != TYPE_DATE)
        return value_integer(to, value->integer * DAY_US);
    return value_integer(to, value->integer * power_of_ten(to.scale - value->type.scale));
}

const Expr *expr_widen(Arena *arena, const Expr *e, Type to) {
    to.nullable = e->type.nullable;
    if (e->type.kind == to.kind && e->type.precision == to.precision && e->type.scale == to.scale) {
        return expr_retype(arena, e, to);
    }
    if (e->kind == EXPR_CONSTANT) return expr_constant(arena, value_widen(&e->value, to), e->pos);
    if (e->kind == EXPR_CALL && e->function == &widen) {
        if (type_widens(e->args.items[0]->type, to)) e = e->args.items[0];
    }
    return expr_call(arena, &widen, to, EXPRS(arena, e), e->pos);
}
