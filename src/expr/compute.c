#include "expr/compute.h"

#include "expr/cast.h"

bool expr_is_computable(const Expr *e) {
    TRY(e->kind != EXPR_CALL || e->function->kernel || e->function->widens);
    EACH (arg, e->args) TRY(expr_is_computable(*arg));
    return true;
}

bool call_run(Call *call) {
    const Function *function = call->function;
    for (size_t i = 0; i < call->arg_count; i++) {
        const uint64_t *valid = call->args[i].valid;
        if (valid && i < 32 && function->required >> i & 1 &&
            vector_has_null(&call->args[i], call->rows)) {
            diag_set(call->diag, E_NULL_VALUE, NOWHERE, "%s got a null", function->name);
            diag_hint(call->diag, "Test for null first, or give a default with ??.");
            return false;
        }
        for (size_t word = 0; valid && !function->sees_null && word * 64 < call->rows; word++)
            call->result.valid[word] &= valid[word];
    }
    return function->kernel(call);
}

void call_set_value(Call *call, size_t row, Value value) {
    if (type_has_cells(value.type) && !value.null) {
        call_set_text(call, row, value.text);
    } else {
        vector_set(&call->result, row, &value);
    }
}

static void copy_row(Vector *to, size_t to_row, const Vector *from, size_t from_row) {
    Value value = vector_get(from, from_row);
    vector_set(to, to_row, &value);
}

static void keep_text(Call *call, size_t row, Str text) {
    RESULT(call, Cell)[row] = cell_make(str_copy(call->arena, text));
}

static bool compute_call(Call *call) {
    if (call->function->kernel) return call_run(call);
    for (size_t row = 0; row < call->rows; row++) {
        Value value = vector_get(&call->args[0], row);
        value = value_widen(&value, call->result.type);
        vector_set(&call->result, row, &value);
    }
    return true;
}

typedef enum { IS_FALSE, IS_TRUE, IS_UNKNOWN } Truth;

static Truth truth_of(const Vector *v, size_t row) {
    return vector_is_null(v, row) ? IS_UNKNOWN : (Truth)((const bool *)v->data)[row];
}

static Truth compare(Operator op, bool two_valued, Value a, Value b) {
    if ((a.null || b.null) && !two_valued) return IS_UNKNOWN;
    if ((a.null || b.null) && op > OP_NOT_EQUAL) return IS_FALSE;
    int order = value_compare(&a, &b);
    return order < 0   ? op == OP_LESS || op == OP_LESS_EQUAL || op == OP_NOT_EQUAL
           : order > 0 ? op == OP_GREATER || op == OP_GREATER_EQUAL || op == OP_NOT_EQUAL
                       : op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
}

static Truth test_row(const Expr *e, const Vector *args, size_t row) {
    if (e->kind == EXPR_IS_NULL) return vector_is_null(args, row);
    if (e->kind == EXPR_NOT) return vector_is_null(args, row) ? IS_UNKNOWN : !truth_of(args, row);
    Operator op = e->kind == EXPR_IN ? OP_EQUAL : e->op;
    Truth all = IS_FALSE;
    for (size_t i = 1; i < e->args.count && all != IS_TRUE; i++) {
        Truth one = compare(op, e->two_valued, vector_get(args, row), vector_get(&args[i], row));
        if (one) all = one;
    }
    return all;
}

static bool compute_eager(Arena *arena, const Expr *e, Rows rows, Vector *out, Diag *diag) {
    size_t count = rows.picked.count;
    Vector *args = NEW_ARRAY(arena, Vector, e->args.count);
    for (size_t i = 0; i < e->args.count; i++) {
        TRY(expr_compute(arena, e->args.items[i], rows, &args[i], diag));
        if (!vector_has_null(&args[i], count)) args[i].valid = NULL;
    }
    if (e->kind == EXPR_CALL) {
        Call call = {e->function, args, e->args.count, count, *out, arena, diag, keep_text};
        return diag_at(diag, e->pos, compute_call(&call));
    }
    for (size_t row = 0; row < count; row++) {
        Truth truth = test_row(e, args, row);
        ((bool *)out->data)[row] = truth == IS_TRUE;
        if (truth == IS_UNKNOWN) vector_set_null(out, row);
    }
    return true;
}

// Computes `e` for the picked rows at `places`.
static bool compute_some(Arena *arena, const Expr *e, Rows rows, Ints places, Vector *out,
                         Diag *diag) {
    Ints all = rows.picked;
    rows.picked = (Ints){NEW_ARRAY(arena, int, places.count), places.count, places.count};
    for (size_t i = 0; i < places.count; i++) rows.picked.items[i] = all.items[places.items[i]];
    return expr_compute(arena, e, rows, out, diag);
}

// Whether an operand's value settles its row.
static bool settles(ExprKind kind, const Vector *operand, size_t row) {
    if (kind == EXPR_COALESCE) return !vector_is_null(operand, row);
    return truth_of(operand, row) == (kind == EXPR_AND ? IS_FALSE : IS_TRUE);
}

// Each operand sees only the rows that those before it left open.
static bool compute_lazy(Arena *arena, const Expr *e, Rows rows, Vector *out, Diag *diag) {
    bool is_logic = e->kind == EXPR_AND || e->kind == EXPR_OR;
    bool *unknown = NEW_ARRAY(arena, bool, rows.picked.count);
    Ints open = {0};
    for (size_t i = 0; i < rows.picked.count; i++) APPEND(arena, &open, (int)i);
    for (size_t i = 0; i < e->args.count && open.count; i++) {
        bool is_last = i + 1 == e->args.count, is_when = e->kind == EXPR_CASE && !is_last;
        Vector operand, then;
        Ints taken = {0}, left = {0};
        TRY(compute_some(arena, e->args.items[i], rows, open, &operand, diag));
        for (size_t row = 0; row < open.count; row++) {
            int place = open.items[row];
            bool done = (is_last && !is_logic) || settles(e->kind, &operand, row);
            APPEND(arena, done ? &taken : &left, place);
            if (done && !is_when) copy_row(out, (size_t)place, &operand, row);
            unknown[place] |= vector_is_null(&operand, row);
        }
        open = left;
        if (!is_when) continue;
        TRY(compute_some(arena, e->args.items[++i], rows, taken, &then, diag));
        for (size_t row = 0; row < taken.count; row++)
            copy_row(out, (size_t)taken.items[row], &then, row);
    }
    EACH (place, open) {
        ((bool *)out->data)[*place] = e->kind == EXPR_AND;
        if (unknown[*place]) vector_set_null(out, (size_t)*place);
    }
    return true;
}

bool expr_compute(Arena *arena, const Expr *e, Rows rows, Vector *out, Diag *diag) {
    *out = vector_new(arena, e->type, rows.picked.count);
    if (!rows.picked.count) return true;
    if (e->kind >= EXPR_AND) return compute_lazy(arena, e, rows, out, diag);
    if (e->kind >= EXPR_CALL) return compute_eager(arena, e, rows, out, diag);
    int column = e->kind == EXPR_COLUMN ? ints_find(rows.ids, e->column) : -1;
    assert(column >= 0 || e->kind == EXPR_CONSTANT);
    for (size_t row = 0; row < rows.picked.count; row++) {
        if (column < 0) {
            vector_set(out, row, &e->value);
        } else {
            copy_row(out, row, &rows.columns[column], (size_t)rows.picked.items[row]);
        }
    }
    return true;
}

bool expr_compute_value(Arena *arena, const Expr *e, Value *out, Diag *diag) {
    *out = e->value;
    if (e->kind == EXPR_CONSTANT) return true;
    Vector one;
    TRY(expr_compute(arena, e, (Rows){.picked = {&(int){0}, 1, 1}}, &one, diag));
    *out = vector_get(&one, 0);
    return true;
}

Value value_keep(Builder *storage, Value value) {
    if (value.null || !type_has_cells(value.type)) return value;
    char *place = builder_reserve(storage, value.text.len + 1);
    value.text.ptr = value.text.len ? memmove(place, value.text.ptr, value.text.len) : place;
    return value;
}
