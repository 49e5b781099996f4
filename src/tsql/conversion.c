// Which types convert to which, and the expressions that do it.
#include "expr/cast.h"
#include "tsql/cast.h"
#include "tsql/date_text.h"
#include "tsql/typing.h"

static const Function relabel = {.name = "CAST", .sql = "$1", .widens = true};

typedef enum { NEVER, EXPLICITLY, IMPLICITLY } Convertible;

static Convertible convertible(Type from, Type to) {
    if (from.kind == TYPE_NULL || tsql_is_text(to)) return IMPLICITLY;
    if (tsql_is_text(from)) return to.kind == TYPE_BINARY ? EXPLICITLY : IMPLICITLY;
    if (from.kind == TYPE_BINARY) {
        if (type_is_real(to)) return NEVER;
        return tsql_is_temporal(to) && !tsql_is_datetime(to) ? EXPLICITLY : IMPLICITLY;
    }
    if (to.kind == TYPE_BINARY) return tsql_is_temporal(from) ? EXPLICITLY : IMPLICITLY;
    if (tsql_is_numeric(from))
        return tsql_is_numeric(to) || tsql_is_datetime(to) ? IMPLICITLY : NEVER;
    if (tsql_is_numeric(to)) return tsql_is_datetime(from) ? EXPLICITLY : NEVER;
    if (from.kind == TYPE_GUID || to.kind == TYPE_GUID)
        return from.kind == to.kind ? IMPLICITLY : NEVER;
    bool disjoint = (from.kind == TYPE_DATE && tsql_is_time(to)) ||
                    (to.kind == TYPE_DATE && tsql_is_time(from));
    return disjoint ? NEVER : IMPLICITLY;
}

static bool check_convertible(Typer *t, Type from, Type to, Convertible how, Pos pos) {
    Convertible allowed = convertible(tsql_native_type(from), tsql_native_type(to));
    if (allowed >= how) return true;
    ErrorCode code = how == EXPLICITLY ? E_NO_CONVERSION : allowed ? E_NEEDS_CAST : E_TYPE_MISMATCH;
    diag_set(t->diag, code, pos, "%s does not convert to %s", TYPE_NAME(t->arena, from),
             TYPE_NAME(t->arena, to));
    if (allowed == EXPLICITLY) diag_hint(t->diag, "It does with CAST or CONVERT.");
    return false;
}

// Whether every value of `from` is a value of `to` as it stands.
static bool holds_unchanged(Type from, Type to) {
    TRY(from.kind == to.kind && tsql_is_temporal(from) == tsql_is_temporal(to));
    if (tsql_is_datetime(to)) return from.flavor == FLAVOR_SMALLDATETIME;
    if (tsql_is_temporal(to)) return tsql_fraction_digits(to) >= MIN(tsql_fraction_digits(from), 6);
    if (to.kind == TYPE_DECIMAL) {
        return from.precision == to.precision && from.scale == to.scale && !tsql_is_money(to);
    }
    if (tsql_is_padded(to)) return tsql_is_padded(from) && from.length == to.length;
    return !to.length || (from.length && from.length <= to.length);
}

static bool widens(Type from, Type to) {
    if (tsql_is_datetime(to) || tsql_is_time(from) || tsql_is_time(to)) return false;
    TRY(type_widens(from, to));
    return !tsql_is_money(to) ||
           tsql_most(from) * power_of_ten(to.scale - from.scale) <= tsql_most(to);
}

// The lengths that CONCAT reckons with.
static int32_t text_length(Type type) {
    static const int32_t lengths[TYPE_KINDS] = {
        [TYPE_NULL] = 1,   [TYPE_BOOL] = 1,    [TYPE_UINT8] = 4,
        [TYPE_INT16] = 6,  [TYPE_INT32] = 12,  [TYPE_INT64] = 24,
        [TYPE_FLOAT] = 23, [TYPE_DOUBLE] = 23, [TYPE_DECIMAL] = 41};
    return type.kind == TYPE_BINARY ? type.length : lengths[type.kind] ?: 40;
}

// Such a cast may run before the filters, and be shared.
static bool cannot_fail(Type from, Type to) {
    if (tsql_is_text(to))
        return !tsql_never_cut(from) || !to.length || to.length >= text_length(from);
    if (tsql_is_exact(from)) return type_is_real(to) || to.kind == TYPE_BOOL;
    return from.kind == TYPE_TIMESTAMP && (to.kind == TYPE_DATE || tsql_is_time(to));
}

// The cheapest way: nothing, a cast that the planner sees through, or the kernel.
static const Expr *convert(Typer *t, const Function *kernel, const Expr *e, Type to, Pos pos) {
    tsql_expect(t, e, to, false);
    to.nullable = e->type.nullable;
    if (type_same(e->type, to)) return e;
    if (e->type.kind == TYPE_NULL) return expr_constant(t->arena, value_null(to), pos);
    if (holds_unchanged(e->type, to)) {
        if (e->kind == EXPR_CONSTANT) return expr_retype(t->arena, e, to);
        return expr_call(t->arena, &relabel, to, EXPRS(t->arena, e), pos);
    }
    if (widens(e->type, to)) return expr_widen(t->arena, e, to);
    // A type that only U-SQL has is reached through the T-SQL type that stands for it.
    if (tsql_native_type(to).kind != to.kind) e = convert(t, kernel, e, tsql_native_type(to), pos);
    Exprs args = EXPRS(t->arena, e);
    int style = tsql_order_style(t->dates.order);
    if (style != NO_STYLE && tsql_is_text(e->type) && tsql_is_temporal(to)) {
        APPEND(t->arena, &args, tsql_int(t, style, pos));
    }
    to.nullable |= kernel == &tsql_trying_cast;
    if (cannot_fail(e->type, to)) kernel = to.kind == TYPE_DATE ? &tsql_date_cast : &tsql_safe_cast;
    return tsql_call(t, kernel, to, args, pos);
}

const Expr *tsql_unlabelled(const Expr *e) {
    while (e->kind == EXPR_CALL && e->function == &relabel) e = e->args.items[0];
    return e;
}

const Expr *tsql_native(Typer *t, const Expr *e) {
    Type to = tsql_native_type(e->type);
    if (e->type.kind == TYPE_PACKED) return tsql_nested_text(t->arena, e);
    return to.kind == e->type.kind ? e : expr_widen(t->arena, e, to);
}

const Expr *tsql_check_range(Typer *t, const Expr *e) {
    return tsql_call(t, &tsql_strict_cast, e->type, EXPRS(t->arena, e), e->pos);
}

bool tsql_convert(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out) {
    TRY(check_convertible(t, e->type, to, IMPLICITLY, pos));
    *out = convert(t, &tsql_strict_cast, e, to, pos);
    return true;
}

bool tsql_to_text(Typer *t, const Expr *e, const Expr **out) {
    Type to = tsql_string_type(false, text_length(e->type));
    return tsql_convert(t, e, tsql_is_text(e->type) ? e->type : to, e->pos, out);
}

bool tsql_unite(Typer *t, Type a, Type b, Pos pos, Type *out) {
    *out = tsql_higher_type(a, b);
    return check_convertible(t, a, *out, IMPLICITLY, pos) &&
           check_convertible(t, b, *out, IMPLICITLY, pos);
}

bool tsql_unite_values(Typer *t, Exprs values, Pos pos, Type *out) {
    TRY(tsql_share_collation(t, values, false, pos));
    *out = values.items[0]->type;
    EACH (value, values) TRY(tsql_unite(t, *out, (*value)->type, pos, out));
    if (out->kind == TYPE_NULL) *out = NULLABLE(INT32);
    EACH (value, values) TRY(tsql_convert(t, *value, *out, (*value)->pos, value));
    return true;
}

// A style that is not a constant is checked by the kernel, which may then fail even for
// TRY_CONVERT.
static bool type_style(Typer *t, const Node *node, Type from, Type to, const Expr **out) {
    TRY(tsql_operand(t, node, out) && tsql_convert(t, *out, TYPE(INT32), node->pos, out));
    if ((*out)->kind != EXPR_CONSTANT || (*out)->value.null) return true;
    int style = (int)(*out)->value.integer;
    return (style >= 0 && tsql_style_exists(from, to, style)) ||
           fail_unsupported(t->diag, node->pos, str_format(t->arena, "style %d here", style).ptr);
}

bool tsql_cast(Typer *t, const Node *node, const Expr **out) {
    const Function *kernel = node->conditional ? &tsql_trying_cast : &tsql_strict_cast;
    const Expr *e, *style;
    Type to = type_nullable(node->type, node->conditional);
    TRY(tsql_operand(t, node->operands.items[0], &e));
    TRY(check_convertible(t, e->type, to, EXPLICITLY, node->pos));
    if (tsql_is_text(to)) to.collation = e->type.collation;
    bool style_counts = tsql_is_text(e->type) != tsql_is_text(to) ||
                        (tsql_is_offset(e->type) && !tsql_is_offset(to));
    if (node->operands.count > 1 && e->type.kind != TYPE_NULL && style_counts) {
        TRY(type_style(t, node->operands.items[1], e->type, to, &style));
        *out = tsql_call(t, kernel, to, EXPRS(t->arena, e, style), node->pos);
    } else {
        *out = convert(t, kernel, e, to, node->pos);
    }
    return true;
}
