// Values on their way into variables and columns. A variable cuts a string, and a column does not.
#include "base/shape.h"
#include "convert/tsql_field.h"
#include "tsql/cast.h"
#include "tsql/typing.h"

// The second argument is the column's name.
static bool null_refused(Call *call) {
    diag_set(call->diag, E_NULL_VALUE, NOWHERE, "cannot store a null in the column '%.*s'",
             STR_ARG(call_text(call, 1, 0)));
    diag_hint(call->diag, "The column is NOT NULL. ISNULL(value, default) replaces a null.");
    return false;
}

static bool too_long(Call *call, size_t row) {
    Value value = vector_get(&call->args[0], row);
    diag_set(call->diag, E_TRUNCATION, NOWHERE,
             "string or binary data would be truncated: the column '%.*s', a %s, cannot hold %s",
             STR_ARG(call_text(call, 1, row)), TYPE_NAME(call->arena, call->result.type),
             tsql_show(call->arena, &value).text);
    diag_hint(call->diag, "Widen the column, or cut the value with CAST or LEFT.");
    return false;
}

// The value has the result's layout. A function that sees nulls refuses them.
static bool store_kernel(Call *call) {
    const Vector *values = &call->args[0];
    Type type = call->result.type;
    if (call->function->sees_null && vector_has_null(values, call->rows)) return null_refused(call);
    memcpy(call->result.data, values->data, call->rows * type_width(type));
    if (!type_has_cells(type)) return true;
    size_t plain =
        tsql_is_padded(type) ? 0 : MIN((size_t)type.length - 1, CELL_INLINE_BYTES - 1) + 1;
    EACH_ROW (row, call) {
        Str text = vector_text(values, row);
        if (text.len && text.len <= plain) continue;
        if (!tsql_fit_length(call->arena, type, &text)) return too_long(call, row);
        call_set_text(call, row, text);
    }
    return true;
}

static const Function fit = {.name = "store", .kernel = store_kernel};
static const Function fit_not_null = {.name = "store", .kernel = store_kernel, .sees_null = true};

// A column that fits stays a bare column, so that a load of it is only a copy.
static const Expr *with_exact_type(Typer *t, const Expr *e, Type to) {
    const Expr *inner = tsql_unlabelled(e);
    return expr_retype(t->arena, inner->kind == EXPR_COLUMN ? inner : e, to);
}

static bool store_nested(Typer *t, const Expr *e, const Column *to, Pos pos, const Expr **out) {
    bool is_null = expr_is_null_constant(e) && to->type.nullable;
    *out = is_null ? expr_null(t->arena, to->type) : e;
    if (type_same((*out)->type, to->type)) return true;
    bool is_foreign = type_is_foreign(to->type);
    diag_set(t->diag, E_UNSUPPORTED, pos, "T-SQL cannot write the column '%.*s', %s",
             STR_ARG(to->name), is_foreign ? "which holds structs" : "an array or a map");
    diag_hint(t->diag, "Leave it out%s.", is_foreign ? "" : ", or write it with U-SQL");
    return false;
}

bool tsql_assign(Typer *t, const Expr *e, Type to, Pos pos, const Expr **out) {
    TRY(tsql_convert(t, e, to, pos, &e));
    return tsql_store(t, e, &(Column){.name = STR("(no name)"), .type = to}, pos, out);
}

static bool may_be_cut(Type from, Type to) {
    TRY(tsql_has_length(to) && to.length && from.kind != TYPE_NULL && !tsql_never_cut(from));
    return !tsql_has_length(from) || !from.length || from.length > to.length;
}

bool tsql_store(Typer *t, const Expr *e, const Column *to, Pos pos, const Expr **out) {
    Type type = to->type;
    if (type.kind == TYPE_PACKED) return store_nested(t, e, to, pos, out);
    tsql_expect(t, e, type, true);
    if (e->type.kind != type.kind) e = tsql_native(t, e);
    bool checks_length = may_be_cut(e->type, type);
    if (checks_length) {
        type.length = 0;
        type.flavor &= ~FLAVOR_FIXED;
    }
    TRY(tsql_convert(t, e, type, pos, &e));
    bool checks_null =
        !type.nullable && (e->kind == EXPR_CONSTANT ? e->value.null : e->type.nullable);
    if (checks_length || checks_null) {
        const Expr *name = expr_string(t->arena, to->name, pos);
        e = tsql_call(t, checks_null ? &fit_not_null : &fit, to->type, EXPRS(t->arena, e, name),
                      pos);
    }
    *out = with_exact_type(t, e, to->type);
    return true;
}
