#include "expr/apply.h"

#include "expr/compute.h"

static bool run_kernel(Arena *arena, const Function *function, Type type, Exprs args, Value *out) {
    Vector *vectors = NEW_ARRAY(arena, Vector, args.count);
    *out = value_null(type);
    bool has_null = false;
    for (size_t i = 0; i < args.count; i++) {
        const Expr *arg = args.items[i];
        TRY(!arg->value.null || i >= 32 || !(function->required >> i & 1));
        has_null |= arg->value.null;
        vectors[i] = vector_new(arena, arg->type, 1);
        vector_set(&vectors[i], 0, &arg->value);
    }
    if (has_null && !function->sees_null) return true;
    Diag ignored;
    Call call = {function,
                 vectors,
                 args.count,
                 1,
                 vector_new(arena, type, 1),
                 arena,
                 &ignored,
                 .keep_text = call_keep_in_arena};
    TRY(function->kernel(&call));
    *out = vector_get(&call.result, 0);
    return true;
}

const Expr *expr_apply(Arena *arena, const Function *function, Type type, Exprs args, Pos pos) {
    bool constant = function->kernel && !function->varies;
    EACH (arg, args) constant &= (*arg)->kind == EXPR_CONSTANT;
    Value value;
    if (constant && run_kernel(arena, function, type, args, &value)) {
        return expr_constant(arena, value, pos);
    }
    return expr_call(arena, function, type, args, pos);
}
