#include "expr/twins.h"

static Str bytes_at(const Vector *v, size_t row) {
    size_t width = type_width(v->type);
    return type_has_cells(v->type) ? vector_text(v, row)
                                   : (Str){(const char *)v->data + row * width, width};
}

static bool is_same(const Vector *a, const Vector *b, size_t row) {
    bool nulls[2] = {vector_is_null(a, row), vector_is_null(b, row)};
    if (nulls[0] || nulls[1]) return nulls[0] == nulls[1];
    return str_equal(bytes_at(a, row), bytes_at(b, row));
}

static bool differ(Call *call) {
    const TwinTest *test = (const TwinTest *)call->function;
    size_t tag = call->arg_count - 1, count = 0;
    int64_t tags[BATCH_ROWS];
    for (size_t row = 0; row < call->rows; row++) {
        size_t i = 0;
        while (i < tag && is_same(&call->args[i], &call->args[i + 1], row)) i += 2;
        RESULT(call, bool)[row] = i < tag;
        if (i == tag) tags[count++] = ARG(call, tag, int64_t)[row];
    }
    test->note(test->context, tags, count);
    return true;
}

const Expr *expr_differ(Arena *arena, TwinTest test, Exprs values, const Expr *tag, Pos pos) {
    test.function =
        (Function){.name = "twins", .kernel = differ, .sees_null = true, .varies = true};
    Exprs args = exprs_from(arena, values.items, values.count);
    APPEND(arena, &args, tag);
    return expr_call(arena, &CLONE(arena, test)->function, TYPE(BOOL), args, pos);
}

const TwinTest *twin_test_of(const Expr *e) {
    return e->function && e->function->kernel == differ ? (const TwinTest *)e->function : NULL;
}
