// Makes one kernel of whole expressions. DuckDB then has nothing in them to plan, and if they read
// one column, all is computed once for each of its values.
#include "engine/internal.h"
#include "expr/compute.h"
#include "expr/flow.h"
#include "expr/packed.h"

// Each node takes a pass and a vector, where DuckDB has quicker ways with long lists.
enum { MOST_NODES_IN_A_PART = 100 };

typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    const Expr *place;  // Of each row's arm. Null if there is only one.
    Exprs arms;
    Ints ids;  // Of the columns that are its arguments.
} Fused;

static bool compute_arm(Call *call, const Expr *arm, Ints rows) {
    PickedRows picked = {((const Fused *)call->function)->ids, call->args, rows};
    Vector values;
    TRY(!rows.count || expr_compute(call->arena, arm, picked, &values, call->diag));
    for (size_t i = 0; i < rows.count; i++)
        call_set_item(call, (size_t)rows.items[i], vector_item(&values, i));
    return true;
}

static bool compute_arms(Call *call) {
    const Fused *f = (const Fused *)call->function;
    Ints all = ints_run(call->arena, 0, call->rows);
    if (!f->place) return compute_arm(call, f->arms.items[0], all);
    Vector places;
    TRY(expr_compute(call->arena, f->place, (PickedRows){f->ids, call->args, all}, &places,
                     call->diag));
    Ints *rows = NEW_ARRAY(call->arena, Ints, f->arms.count);
    EACH (row, all) {
        Ints *own = &rows[((int64_t *)places.data)[*row]];
        APPEND(call->arena, own, *row);
    }
    for (size_t i = 0; i < f->arms.count; i++) TRY(compute_arm(call, f->arms.items[i], rows[i]));
    return true;
}

// True where the test is, and for every row of a batch in which it fails.
static bool try_test(Call *call) {
    if (compute_arms(call)) return true;
    memset(call->result.data, true, call->rows);
    memset(call->result.valid, 0xFF, (call->rows + 63) / 64 * sizeof(uint64_t));
    return true;
}

static void add_columns(Arena *arena, const Expr *e, Ints *ids, Exprs *columns) {
    EACH (arg, e->args) add_columns(arena, *arg, ids, columns);
    if (e->kind != EXPR_COLUMN || ints_contain(*ids, e->column)) return;
    APPEND(arena, ids, e->column);
    APPEND(arena, columns, e);
}

static bool fits_in(const Expr *e, int *nodes_left) {
    TRY(--*nodes_left >= 0);
    EACH (arg, e->args) TRY(fits_in(*arg, nodes_left));
    return true;
}

const Expr *fuse_arms(Arena *arena, Type type, const Expr *place, Exprs arms) {
    Fused *f =
        CLONE(arena, (Fused){{"CASE", .kernel = compute_arms, .sees_null = true, .safe = true},
                             place,
                             .arms = arms});
    Exprs parts = exprs_from(arena, arms.items, arms.count), columns = {0};
    if (place) APPEND(arena, &parts, place);
    EACH (part, parts) {
        if (!fits_in(*part, &(int){MOST_NODES_IN_A_PART}) || !expr_is_computable(*part))
            return NULL;
        f->function.safe &= !(*part)->can_fail;
        f->function.varies |= (*part)->varies;
        add_columns(arena, *part, &f->ids, &columns);
    }
    return expr_call(arena, &f->function, type, columns, arms.items[0]->pos);
}

static bool has_loop(const Expr *e) {
    EACH (arg, e->args) {
        if (has_loop(*arg)) return true;
    }
    return e->function == &repeat_round;
}

// A user's loop need not end for a row that an earlier test would have dropped.
const Expr *fuse_trial(Arena *arena, const Expr *test) {
    const Expr *whole = fuse_arms(arena, type_nullable(test->type, true), NULL, EXPRS(arena, test));
    if (!whole || has_loop(test)) return NULL;
    Fused *f = arena_copy(arena, whole->function, sizeof *f);
    f->function.kernel = try_test;
    f->function.safe = true;
    return expr_call(arena, &f->function, whole->type, whole->args, test->pos);
}
