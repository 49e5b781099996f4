#include "expr/expr.h"

#include <math.h>

Exprs exprs_from(Arena *arena, const Expr *const *items, size_t count) {
    return (Exprs){arena_copy(arena, items, count * sizeof *items), count, count};
}

const Expr *expr_new(Arena *arena, Expr shape) {
    const Function *f = shape.kind == EXPR_CALL ? shape.function : NULL;
    shape.can_fail = f && f->kernel && (!f->safe || f->required);
    shape.has_aggregate = f && f->aggregate;
    shape.varies = f && f->varies;
    shape.has_window = shape.kind == EXPR_WINDOW;
    shape.has_subquery = shape.kind == EXPR_SUBQUERY;
    shape.has_column = shape.kind == EXPR_COLUMN || shape.has_window || shape.has_subquery;
    shape.size = shape.kind != EXPR_CONSTANT;
    EACH (arg, shape.args) {
        shape.size += MIN((*arg)->size, UINT32_MAX - shape.size);
        shape.can_fail |= (*arg)->can_fail;
        shape.has_aggregate |= (*arg)->has_aggregate;
        shape.has_window |= (*arg)->has_window;
        shape.has_subquery |= (*arg)->has_subquery;
        shape.varies |= (*arg)->varies;
        shape.has_column |= (*arg)->has_column;
    }
    // To be lazy, these are written with their operands twice.
    bool is_logic = shape.kind == EXPR_AND || shape.kind == EXPR_OR;
    if (shape.can_fail && (shape.kind == EXPR_COALESCE || (is_logic && shape.type.nullable))) {
        size_t repeated =
            shape.size - (is_logic ? 0 : shape.args.items[shape.args.count - 1]->size);
        shape.size += MIN(repeated, UINT32_MAX - shape.size);
    }
    return CLONE(arena, shape);
}

const Expr *expr_constant(Arena *arena, Value value, Pos pos) {
    return expr_new(arena,
                    (Expr){.kind = EXPR_CONSTANT, .type = value.type, .value = value, .pos = pos});
}

const Expr *expr_bool(Arena *arena, bool truth) {
    return expr_constant(arena, value_integer(TYPE(BOOL), truth), NOWHERE);
}

const Expr *expr_count(Arena *arena, int64_t count) {
    return expr_constant(arena, value_integer(TYPE(INT64), count), NOWHERE);
}

const Expr *expr_string(Arena *arena, Str text, Pos pos) {
    return expr_constant(arena, value_text(TYPE(STRING), text), pos);
}

const Expr *expr_null(Arena *arena, Type type) {
    return expr_constant(arena, value_null(type), NOWHERE);
}

const Expr *expr_column(Arena *arena, int column, Type type, Pos pos) {
    return expr_new(arena, (Expr){.kind = EXPR_COLUMN, .type = type, .column = column, .pos = pos});
}

const Expr *expr_call(Arena *arena, const Function *function, Type type, Exprs args, Pos pos) {
    return expr_new(
        arena,
        (Expr){.kind = EXPR_CALL, .type = type, .function = function, .args = args, .pos = pos});
}

// Finishes a predicate, which is nullable if an operand is, unless it has two values.
static const Expr *predicate(Arena *arena, Expr shape) {
    assert(shape.args.count);
    shape.type = TYPE(BOOL);
    shape.pos = shape.args.items[0]->pos;
    EACH (arg, shape.args) shape.type.nullable |= !shape.two_valued && (*arg)->type.nullable;
    return expr_new(arena, shape);
}

const Expr *expr_compare(Arena *arena, Operator op, bool two_valued, const Expr *a, const Expr *b) {
    return predicate(
        arena,
        (Expr){
            .kind = EXPR_COMPARE, .op = op, .two_valued = two_valued, .args = EXPRS(arena, a, b)});
}

static const struct {
    const char *sql;
    Operator mirrored, negated;
} comparisons[] = {
    [OP_EQUAL] = {"=", OP_EQUAL, OP_NOT_EQUAL},
    [OP_NOT_EQUAL] = {"<>", OP_NOT_EQUAL, OP_EQUAL},
    [OP_LESS] = {"<", OP_GREATER, OP_GREATER_EQUAL},
    [OP_LESS_EQUAL] = {"<=", OP_GREATER_EQUAL, OP_GREATER},
    [OP_GREATER] = {">", OP_LESS, OP_LESS_EQUAL},
    [OP_GREATER_EQUAL] = {">=", OP_LESS_EQUAL, OP_LESS},
};

const char *operator_sql(Operator op) { return comparisons[op].sql; }
Operator operator_mirrored(Operator op) { return comparisons[op].mirrored; }
Operator operator_negated(Operator op) { return comparisons[op].negated; }

const Expr *expr_in(Arena *arena, bool two_valued, Exprs args) {
    return predicate(arena, (Expr){.kind = EXPR_IN, .two_valued = two_valued, .args = args});
}

const Expr *expr_is_null(Arena *arena, const Expr *operand) {
    return predicate(
        arena, (Expr){.kind = EXPR_IS_NULL, .two_valued = true, .args = EXPRS(arena, operand)});
}

const Expr *expr_not(Arena *arena, const Expr *operand) {
    return predicate(arena, (Expr){.kind = EXPR_NOT, .args = EXPRS(arena, operand)});
}

const Expr *expr_logic(Arena *arena, ExprKind kind, Exprs operands) {
    if (!operands.count) return expr_bool(arena, kind == EXPR_AND);
    if (operands.count == 1) return operands.items[0];
    Exprs flat = {0};
    EACH (operand, operands) {
        if ((*operand)->kind != kind) {
            APPEND(arena, &flat, *operand);
            continue;
        }
        EACH (inner, (*operand)->args) APPEND(arena, &flat, *inner);
    }
    return predicate(arena, (Expr){.kind = kind, .args = flat});
}

const Expr *expr_case(Arena *arena, Type type, Exprs args, Pos pos) {
    assert(args.count >= 3 && args.count % 2);
    return expr_new(arena, (Expr){.kind = EXPR_CASE, .type = type, .args = args, .pos = pos});
}

const Expr *expr_coalesce(Arena *arena, Type type, Exprs args, Pos pos) {
    return expr_new(arena, (Expr){.kind = EXPR_COALESCE, .type = type, .args = args, .pos = pos});
}

// Halving keeps a row's cost low among thousands of choices.
static const Expr *choose_among(Arena *arena, Type type, const Expr *place,
                                const Expr *const *choices, size_t from, size_t to) {
    if (to - from == 1) return expr_retype(arena, choices[from], type);
    size_t middle = (from + to) / 2;
    const Expr *low = choose_among(arena, type, place, choices, from, middle),
               *high = choose_among(arena, type, place, choices, middle, to);
    if (expr_equal(low, high)) return low;
    const Expr *is_low =
        expr_compare(arena, OP_LESS, false, place, expr_count(arena, (int64_t)middle));
    return expr_case(arena, type, EXPRS(arena, is_low, low, high), low->pos);
}

const Expr *expr_choose(Arena *arena, Type type, const Expr *place, Exprs choices) {
    return choose_among(arena, type, place, choices.items, 0, choices.count);
}

const Expr *expr_retype(Arena *arena, const Expr *e, Type type) {
    if (type_same(e->type, type) && e->type.nullable == type.nullable) return e;
    Expr copy = *e;
    copy.type = copy.value.type = type;
    return CLONE(arena, copy);
}

static bool same_constant(const Value *a, const Value *b) {
    if (value_compare(a, b)) return false;
    return a->null || !type_is_real(a->type) || !signbit(a->real) == !signbit(b->real);
}

static bool same_framing(const Framing *a, const Framing *b) {
    if (!a || !b) return a == b;
    return a->partition_count == b->partition_count && a->by_range == b->by_range &&
           a->from == b->from && a->to == b->to && a->order.count == b->order.count &&
           (!a->order.count ||
            !memcmp(a->order.items, b->order.items, a->order.count * sizeof(Direction)));
}

static bool same_function(const Function *a, const Function *b) {
    return a == b || (a && b && a->same && a->kernel == b->kernel && a->same(a, b));
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a == b) return true;
    if (a->kind != b->kind || !type_same(a->type, b->type) || a->args.count != b->args.count ||
        a->column != b->column || !same_function(a->function, b->function) || a->op != b->op ||
        a->two_valued != b->two_valued || a->distinct != b->distinct || a->varies ||
        a->subquery != b->subquery || !same_framing(a->framing, b->framing)) {
        return false;
    }
    for (size_t i = 0; i < a->args.count; i++) TRY(expr_equal(a->args.items[i], b->args.items[i]));
    return a->kind != EXPR_CONSTANT || same_constant(&a->value, &b->value);
}

int exprs_find(Exprs exprs, const Expr *e) {
    for (size_t i = 0; i < exprs.count; i++) {
        if (expr_equal(exprs.items[i], e)) return (int)i;
    }
    return -1;
}

const Expr *expr_rewrite(Arena *arena, const Expr *e, Replacer *replace, void *context) {
    const Expr *replacement = replace(context, e);
    if (replacement) return replacement;
    Expr shape = *e;
    for (size_t i = 0; i < e->args.count; i++) {
        const Expr *arg = expr_rewrite(arena, e->args.items[i], replace, context);
        if (arg == e->args.items[i]) continue;
        if (shape.args.items == e->args.items)
            shape.args = exprs_from(arena, e->args.items, e->args.count);
        shape.args.items[i] = arg;
    }
    return shape.args.items == e->args.items ? e : expr_new(arena, shape);
}

Exprs expr_conjuncts(Arena *arena, const Expr *e) {
    return !e ? (Exprs){0} : e->kind == EXPR_AND ? e->args : EXPRS(arena, e);
}

const Expr *expr_unwidened(const Expr *e) {
    while (e->kind == EXPR_CALL && e->function->widens) e = e->args.items[0];
    return e;
}
