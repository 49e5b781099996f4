// Which types convert to which, and the expressions that do it.
#include "convert/format.h"
#include "expr/cast.h"
#include "tsql/cast.h"
#include "tsql/date_text.h"
#include "tsql/typing.h"

enum { STRICT, TRYING };

static bool cast_failed(Call *call, ErrorCode failure, const Value *from) {
    bool out_of_range = failure == E_OVERFLOW || failure == E_DATE_RANGE;
    diag_set(call->diag, failure, NOWHERE,
             out_of_range ? "arithmetic overflow: %s is out of the range of %s"
                          : "cannot convert %s to %s",
             diag_show(format_value(call->arena, from)).text,
             TYPE_NAME(call->arena, call->result.type));
    if (!out_of_range) diag_hint(call->diag, "TRY_CAST gives null for what does not convert.");
    return false;
}

// The second argument, if there is one, is the style.
static bool cast_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Cast cast = {call->result.type, call->arg_count > 1 ? ARG(call, 1, int32_t)[row] : NO_STYLE,
                     &text};
        Value from = vector_get(&call->args[0], row), to;
        text.len = 0;
        ErrorCode failure = tsql_cast_value(cast, &from, &to);
        if (failure) {
            if (call->function->variant == STRICT) return cast_failed(call, failure, &from);
            vector_set_null(&call->result, row);
        } else if (type_has_cells(cast.to)) {
            call_set_text(call, row, to.text);
        } else {
            vector_set(&call->result, row, &to);
        }
    }
    return true;
}

static const Function strict_cast = {.name = "CAST", .kernel = cast_kernel, .variant = STRICT};
static const Function trying_cast = {
    .name = "TRY_CAST", .kernel = cast_kernel, .variant = TRYING, .safe = true};
static const Function relabel = {.name = "CAST", .sql = "$1", .widens = true};

typedef enum { NEVER, NOT_YET, EXPLICITLY, IMPLICITLY } Convertible;

static Convertible convertible(Type from, Type to) {
    if (from.kind == TYPE_NULL || from.kind == to.kind) return IMPLICITLY;
    if (from.kind == TYPE_STRING) return to.kind == TYPE_BINARY ? EXPLICITLY : IMPLICITLY;
    if (to.kind == TYPE_STRING) return IMPLICITLY;
    if (from.kind == TYPE_BINARY || to.kind == TYPE_BINARY) {
        Type other = from.kind == TYPE_BINARY ? to : from;
        return tsql_is_whole(other) || other.kind == TYPE_GUID ? IMPLICITLY : NOT_YET;
    }
    if (tsql_is_numeric(from))
        return tsql_is_numeric(to) || tsql_is_datetime(to) ? IMPLICITLY : NEVER;
    if (tsql_is_numeric(to)) return tsql_is_datetime(from) ? EXPLICITLY : NEVER;
    return tsql_is_temporal(from) && tsql_is_temporal(to) ? IMPLICITLY : NEVER;
}

static bool check_convertible(Typer *t, Type from, Type to, Convertible how, Pos pos) {
    Convertible allowed = convertible(tsql_native_type(from), tsql_native_type(to));
    if (allowed >= how) return true;
    const char *source = TYPE_NAME(t->arena, from), *target = TYPE_NAME(t->arena, to);
    if (allowed == NOT_YET) {
        return fail_unsupported(t->diag, pos,
                                str_format(t->arena, "converting %s to %s", source, target).ptr);
    }
    diag_set(t->diag, how == EXPLICITLY ? E_NO_CONVERSION : E_TYPE_MISMATCH, pos,
             "%s does not convert to %s", source, target);
    if (allowed == EXPLICITLY) diag_hint(t->diag, "It does with CAST or CONVERT.");
    return false;
}

// Whether every value of `from` is a value of `to` as it stands. Both have the same kind.
static bool holds_unchanged(Type from, Type to) {
    if (to.kind == TYPE_TIMESTAMP) {
        return !tsql_is_datetime(to) &&
               tsql_fraction_digits(to) >= MIN(tsql_fraction_digits(from), 6);
    }
    if (!type_has_cells(to)) return false;
    if (to.flavor & FLAVOR_FIXED) return from.flavor & FLAVOR_FIXED && from.length == to.length;
    return !to.length || (from.length && from.length <= to.length);
}

// The cheapest way: nothing, a cast that the planner sees through, or the kernel.
static const Expr *convert(Typer *t, const Function *kernel, const Expr *e, Type to, Pos pos) {
    to.nullable = e->type.nullable;
    if (type_same(e->type, to)) return e;
    if (e->type.kind == TYPE_NULL) return expr_constant(t->arena, value_null(to), pos);

    if (e->type.kind == to.kind && holds_unchanged(e->type, to)) {
        if (e->kind == EXPR_CONSTANT) return expr_retype(t->arena, e, to);
        return expr_call(t->arena, &relabel, to, EXPRS(t->arena, e), pos);
    }
    if (!tsql_is_datetime(to) && type_widens(e->type, to)) return expr_widen(t->arena, e, to);
    to.nullable |= kernel == &trying_cast;
    return tsql_call(t, kernel, to, EXPRS(t->arena, e), pos);
}

const Expr *tsql_native(Typer *t, const Expr *e) {
    Type to = tsql_native_type(e->type);

    return to.kind == e->type.kind ? e : expr_widen(t->arena, e, to);
}

const Expr *tsql_check_range(Typer *t, const Expr *e) {
    return tsql_call(t, &strict_cast, e->type, EXPRS(t->arena, e), e->pos);
}

bool tsql_convert(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out) {
    TRY(check_convertible(t, e->type, to, IMPLICITLY, pos));
    *out = convert(t, &strict_cast, e, to, pos);
    return true;
}

bool tsql_to_text(Typer *t, const Expr *e, const Expr **out) {
    enum { LONGEST_SCALAR = 41 };
    Type to =
        tsql_string_type(false, e->type.kind == TYPE_BINARY ? e->type.length : LONGEST_SCALAR);
    return tsql_convert(t, e, e->type.kind == TYPE_STRING ? e->type : to, e->pos, out);
}

bool tsql_unite(Typer *t, Type a, Type b, Pos pos, Type *out) {
    *out = tsql_higher_type(a, b);
    return check_convertible(t, a, *out, IMPLICITLY, pos) &&
           check_convertible(t, b, *out, IMPLICITLY, pos);
}

bool tsql_unite_values(Typer *t, Exprs values, Pos pos, Type *out) {
    *out = values.items[0]->type;
    EACH (value, values) TRY(tsql_unite(t, *out, (*value)->type, pos, out));
    if (out->kind == TYPE_NULL) *out = NULLABLE(INT32);
    EACH (value, values) TRY(tsql_convert(t, *value, *out, (*value)->pos, value));
    return true;
}

// Only conversions to and from text have styles; the others ignore one.
static bool style_exists(Type from, Type to, int style) {
    Type other = from.kind == TYPE_STRING ? to : from;
    if (tsql_is_temporal(other)) return tsql_is_date_style(style);
    if (other.kind == TYPE_BINARY) return style >= 0 && style <= 2;
    return !type_is_real(from) || (style >= 0 && style <= 3) || style == 126;
}

static bool type_style(Typer *t, const Node *node, Type from, Type to, const Expr **out) {
    TRY(tsql_operand(t, node, out) && tsql_convert(t, *out, TYPE(INT32), node->pos, out));
    if ((*out)->kind != EXPR_CONSTANT) {
        return fail_unsupported(t->diag, node->pos, "a style that is not a constant");
    }
    int style = (int)(*out)->value.integer;
    return (*out)->value.null || style_exists(from, to, style) ||
           fail_unsupported(t->diag, node->pos, str_format(t->arena, "style %d here", style).ptr);
}

bool tsql_cast(Typer *t, const Node *node, const Expr **out) {
    const Function *kernel = node->conditional ? &trying_cast : &strict_cast;
    const Expr *e, *style;
    Type to = type_nullable(node->type, node->conditional);
    TRY(tsql_operand(t, node->operands.items[0], &e));
    TRY(check_convertible(t, e->type, to, EXPLICITLY, node->pos));
    if (node->operands.count > 1 && e->type.kind != TYPE_NULL &&
        (e->type.kind == TYPE_STRING) != (to.kind == TYPE_STRING)) {
        TRY(type_style(t, node->operands.items[1], e->type, to, &style));
        *out = tsql_call(t, kernel, to, EXPRS(t->arena, e, style), node->pos);
    } else {
        *out = convert(t, kernel, e, to, node->pos);
    }
    return true;
}
