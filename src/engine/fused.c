// Makes one kernel of a whole expression. DuckDB then has nothing in it to plan, and if it reads
// one column, all of it is computed once for each value.
#include "engine/internal.h"
#include "expr/compute.h"

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    const Expr *body;
    Ints ids;  // Of the columns that are its arguments.
} Fused;

static bool compute_body(Call *call) {
    const Fused *f = (const Fused *)call->function;
    Ints rows = ints_reserve(call->arena, call->rows);
    for (; rows.count < call->rows; rows.count++) rows.items[rows.count] = (int)rows.count;
    Vector values;
    TRY(expr_compute(call->arena, f->body, (PickedRows){f->ids, call->args, rows}, &values,
                     call->diag));
    memcpy(call->result.valid, values.valid, (call->rows + 63) / 64 * sizeof *values.valid);
    if (type_has_cells(values.type)) {
        EACH_ROW (row, call) call_set_text(call, row, vector_text(&values, row));
    } else {
        memcpy(call->result.data, values.data, call->rows * type_width(values.type));
    }
    return true;
}

static void add_columns(Arena *arena, const Expr *e, Ints *ids, Exprs *columns) {
    EACH (arg, e->args) add_columns(arena, *arg, ids, columns);
    if (e->kind != EXPR_COLUMN || ints_contain(*ids, e->column)) return;
    APPEND(arena, ids, e->column);
    APPEND(arena, columns, e);
}

const Expr *fuse_kernels(Arena *arena, const Expr *e) {
    if (!expr_is_computable(e)) return e;
    Fused *f = CLONE(arena, (Fused){{"an expression", .kernel = compute_body, .sees_null = true,
                                     .safe = !e->can_fail, .varies = e->varies},
                                    .body = e});
    Exprs columns = {0};
    add_columns(arena, e, &f->ids, &columns);
    return expr_call(arena, &f->function, e->type, columns, e->pos);
}
