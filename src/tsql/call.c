// Building calls of kernels, and what all of T-SQL's kernels share.
#include "expr/unicode.h"
#include "tsql/typing.h"

static void keep_text(Call *call, size_t row, Str text) {
    RESULT(call, Cell)[row] = cell_make(str_copy(call->arena, text));
}

// The planner prunes by constants, and a list of thousands of them should not cost a query each.
static bool run_on_constants(Arena *scratch, const Expr *e, Value *out) {
    Vector *args = NEW_ARRAY(scratch, Vector, e->args.count);
    Call call = {.function = e->function,
                 .args = args,
                 .arg_count = e->args.count,
                 .rows = 1,
                 .result = vector_new(scratch, e->type, 1),
                 .arena = scratch,
                 .diag = NEW(scratch, Diag),
                 .keep_text = keep_text};
    for (size_t i = 0; i < e->args.count; i++) {
        const Value *value = &e->args.items[i]->value;
        args[i] = vector_new(scratch, e->args.items[i]->type, 1);
        vector_set(&args[i], 0, value);
        if (value->null && !e->function->sees_null) vector_set_null(&call.result, 0);
    }
    TRY(e->function->kernel(&call));
    *out = vector_get(&call.result, 0);
    return true;
}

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
    if (run_on_constants(scratch, e, &value)) {
        e = expr_constant(t->arena, value_copy(t->arena, value), pos);
    }
    arena_close(scratch);
    return e;
}

void tsql_set_text(Call *call, size_t row, Str text) {
    size_t length = (size_t)call->result.type.length;
    Str cut;
    if (length && text.len > length && call->result.type.kind == TYPE_STRING &&
        utf16_slice(call->arena, text, 0, length, &cut)) {
        text = cut;
    }
    call_set_text(call, row, text);
}

bool tsql_overflow(Call *call) {
    diag_set(call->diag, E_OVERFLOW, NOWHERE,
             "arithmetic overflow: the result of %s does not fit %s", call->function->name,
             TYPE_NAME(call->arena, call->result.type));
    diag_hint(call->diag, "CAST an operand to a wider type first.");
    return false;
}
