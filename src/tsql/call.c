// Building calls of kernels, and what all of T-SQL's kernels share.
#include "convert/format.h"
#include "convert/tsql_field.h"
#include "convert/tsql_time.h"
#include "expr/compute.h"
#include "expr/shelf.h"
#include "tsql/typing.h"

const Expr *tsql_call(Typer *t, const Function *function, Type type, Exprs args, Pos pos) {
    bool constant = function->kernel && !function->varies;
    EACH (arg, args) {
        type.nullable |= (*arg)->type.nullable && !function->sees_null;
        constant &= (*arg)->kind == EXPR_CONSTANT;
    }
    const Expr *e = expr_call(t->arena, function, type, args, pos);
    if (!constant) return e;
    Arena *scratch = arena_open(t->arena);
    Value value;
    Diag ignored;
    if (expr_compute_value(scratch, e, &value, &ignored)) {
        value.type = type;
        e = expr_constant(t->arena, value_copy(t->arena, value), pos);
    }
    arena_close(scratch);
    return e;
}

const Expr *tsql_int(Typer *t, int n, Pos pos) {
    return expr_constant(t->arena, value_integer(TYPE(INT32), n), pos);
}

void tsql_take_text(Call *call, size_t row, Builder *built) {
    size_t length = (size_t)call->result.type.length;
    Str text = builder_str(built);
    if (length && text.len > length) tsql_fit_length(call->arena, call->result.type, &text);
    call_take_or_copy(call, row, text, built);
}

void tsql_set_value(Call *call, size_t row, const Value *value) {
    if (!value->null && type_has_cells(value->type)) {
        call_set_text(call, row, value->text);
    } else {
        vector_set(&call->result, row, value);
    }
}

bool tsql_overflow(Call *call) {
    diag_set(call->diag, E_OVERFLOW, NOWHERE,
             "arithmetic overflow: the result of %s does not fit %s", call->function->name,
             TYPE_NAME(call->arena, call->result.type));
    diag_hint(call->diag, "CAST an operand to a wider type first.");
    return false;
}

Shown tsql_show(Arena *arena, const Value *value) {
    char text[FORMAT_BYTES];
    if (!tsql_is_temporal(value->type)) return diag_show(format_value(arena, value));
    return diag_show((Str){text, (size_t)(tsql_format_time(text, value, ' ') - text)});
}
