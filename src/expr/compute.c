#include "expr/compute.h"

#include "expr/cast.h"
#include "expr/flow.h"
#include "expr/narrow.h"
#include "expr/shelf.h"

static bool give_true(Call *call) {
    memset(call->result.data, true, call->rows);
    return true;
}

const Function set_column = {"=", .kernel = give_true, .sees_null = true};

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
    TRY(function->kernel(call));
    shelf_clear(call);
    return true;
}

void call_set_value(Call *call, size_t row, Value value) {
    if (type_has_cells(value.type) && !value.null) {
        call_set_text(call, row, value.text);
    } else {
        vector_set(&call->result, row, &value);
    }
}

// Which rows of a vector take part in a copy: those listed, or else every `step`th.
typedef struct {
    const int *listed;
    size_t step;
} Selection;
static const Selection in_order = {.step = 1}, first_only = {.step = 0};

static inline size_t selected(Selection s, size_t i) {
    return s.listed ? (size_t)s.listed[i] : i * s.step;
}

SPECIALIZED void copy_data(char *to, Selection into, const char *from, Selection out_of,
                           size_t count, size_t width) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + selected(into, i) * width, from + selected(out_of, i) * width, width);
}

// Whether the rows are the first `count`, in order.
static bool is_in_order(Selection s, size_t count) {
    if (!s.listed) return s.step == 1;
    TRY(!count || s.listed[count - 1] == (int)count - 1);
    int differences = 0;
    for (int i = 0; i < (int)count; i++) differences |= s.listed[i] ^ i;
    return !differences;
}

// Also true for a null between the rows, or if the last of them is not the furthest.
static bool may_have_null(const Vector *v, Selection s, size_t count) {
    if (!v->valid || !count) return false;
    int last = (int)selected(s, count - 1), signs = 0;
    for (size_t i = 0; s.listed && i < count; i++) signs |= last - s.listed[i];
    return signs < 0 || vector_has_null(v, (size_t)last + 1);
}

// The rows that are copied into must be valid.
SPECIALIZED void copy_rows(const Vector *to, Selection into, const Vector *from, Selection out_of,
                           size_t count) {
    size_t width = type_width(to->type);
    bool has_null = may_have_null(from, out_of, count);
    for (size_t i = 0; has_null && i < count; i++) {
        if (vector_is_null(from, selected(out_of, i)))
            vector_set_null((Vector *)to, selected(into, i));
    }
    if (from->type.kind == TYPE_NULL || !count) return;
    if (is_in_order(into, count) && is_in_order(out_of, count)) {
        memcpy(to->data, from->data, count * width);
        return;
    }
    switch (width) {
    case 1: copy_data(to->data, into, from->data, out_of, count, 1); break;
    case 2: copy_data(to->data, into, from->data, out_of, count, 2); break;
    case 4: copy_data(to->data, into, from->data, out_of, count, 4); break;
    case 8: copy_data(to->data, into, from->data, out_of, count, 8); break;
    case 16: copy_data(to->data, into, from->data, out_of, count, 16); break;
    default: copy_data(to->data, into, from->data, out_of, count, width);
    }
}

Vector vector_pick(Arena *arena, const Vector *v, Ints rows) {
    Vector picked = vector_new(arena, v->type, rows.count);
    copy_rows(&picked, in_order, v, (Selection){.listed = rows.items}, rows.count);
    return picked;
}

void rows_assign(PickedRows rows, int column, const Vector *values) {
    assert(rows.columns);
    const Vector *target = &rows.columns[ints_find(rows.ids, column)];
    Selection picked = {.listed = rows.picked.items};
    if (may_have_null(target, picked, rows.picked.count))
        EACH (row, rows.picked) target->valid[*row / 64] |= (uint64_t)1 << *row % 64;
    copy_rows(target, picked, values, in_order, rows.picked.count);
}

void call_keep_in_arena(Call *call, size_t row, Str text) {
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

static inline int order_of(const Vector *a, const Vector *b, size_t row) {
    if (a->type.kind == TYPE_INT32 && b->type.kind == TYPE_INT32) {
        int32_t x = ((const int32_t *)a->data)[row], y = ((const int32_t *)b->data)[row];
        return (x > y) - (x < y);
    }
    if (type_has_cells(a->type)) return str_compare(vector_text(a, row), vector_text(b, row));
    Value x = vector_get(a, row), y = vector_get(b, row);
    return value_compare(&x, &y);
}

static inline bool holds(Operator op, int order) {
    return order < 0   ? op == OP_LESS || op == OP_LESS_EQUAL || op == OP_NOT_EQUAL
           : order > 0 ? op == OP_GREATER || op == OP_GREATER_EQUAL || op == OP_NOT_EQUAL
                       : op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
}

static Truth compare(Operator op, bool two_valued, const Vector *a, const Vector *b, size_t row) {
    bool a_null = vector_is_null(a, row), b_null = vector_is_null(b, row);
    if ((a_null || b_null) && !two_valued) return IS_UNKNOWN;
    if ((a_null || b_null) && op > OP_NOT_EQUAL) return IS_FALSE;
    int order = a_null || b_null ? a_null - b_null : order_of(a, b, row);
    return holds(op, order);
}

static Truth test_row(const Expr *e, const Vector *args, size_t row) {
    if (e->kind == EXPR_IS_NULL) return vector_is_null(args, row);
    if (e->kind == EXPR_NOT) return vector_is_null(args, row) ? IS_UNKNOWN : !truth_of(args, row);
    Operator op = e->kind == EXPR_IN ? OP_EQUAL : e->op;
    Truth all = IS_FALSE;
    for (size_t i = 1; i < e->args.count && all != IS_TRUE; i++) {
        Truth one = compare(op, e->two_valued, args, &args[i], row);
        if (one) all = one;
    }
    return all;
}

// False if the operands are not integers of 64 bits, with no null.
static bool compare_narrow(Operator op, const Vector *args, size_t count, bool *out) {
    int64_t room[2][BATCH_ROWS];
    const int64_t *sides[2];
    for (size_t i = 0; i < 2; i++) {
        TRY(!args[i].valid && !type_has_cells(args[i].type) && !type_is_real(args[i].type));
        TRY(sides[i] = narrow_load(&args[i], count, room[i]));
    }
    bool truths[] = {holds(op, -1), holds(op, 0), holds(op, 1)};
    for (size_t row = 0; row < count; row++)
        out[row] = truths[(sides[0][row] >= sides[1][row]) + (sides[0][row] > sides[1][row])];
    return true;
}

static bool compute_eager(Arena *arena, const Expr *e, PickedRows rows, Vector *out, Diag *diag) {
    size_t count = rows.picked.count;
    Vector *args = NEW_ARRAY(arena, Vector, e->args.count);
    for (size_t i = e->function == &set_column; i < e->args.count; i++) {
        TRY(expr_compute(arena, e->args.items[i], rows, &args[i], diag));
        if (!vector_has_null(&args[i], count)) args[i].valid = NULL;
    }
    if (e->kind == EXPR_CALL) {
        if (e->function == &set_column) rows_assign(rows, e->args.items[0]->column, &args[1]);
        Call call = {e->function, args,  e->args.count, count,
                     *out,        arena, diag,          .keep_text = call_keep_in_arena};
        return diag_at(diag, e->pos, compute_call(&call));
    }
    if (e->kind == EXPR_COMPARE && compare_narrow(e->op, args, count, out->data)) return true;
    for (size_t row = 0; row < count; row++) {
        Truth truth = test_row(e, args, row);
        ((bool *)out->data)[row] = truth == IS_TRUE;
        if (truth == IS_UNKNOWN) vector_set_null(out, row);
    }
    return true;
}

// Computes `e` for the picked rows at `places`, which ascend.
static bool compute_some(Arena *arena, const Expr *e, PickedRows rows, Ints places, Vector *out,
                         Diag *diag) {
    Ints all = rows.picked;
    if (places.count == all.count) return expr_compute(arena, e, rows, out, diag);
    rows.picked = (Ints){NEW_ARRAY(arena, int, places.count), places.count, places.count};
    for (size_t i = 0; i < places.count; i++) rows.picked.items[i] = all.items[places.items[i]];
    return expr_compute(arena, e, rows, out, diag);
}

// Whether an operand's value settles its row.
static bool settles(ExprKind kind, const Vector *operand, size_t row) {
    if (kind == EXPR_COALESCE) return !vector_is_null(operand, row);
    return truth_of(operand, row) == (kind == EXPR_AND ? IS_FALSE : IS_TRUE);
}

// Most statements of a block let all their rows go on.
static bool settles_none(ExprKind kind, const Vector *operand, size_t count) {
    return operand->type.kind == TYPE_BOOL && !vector_has_null(operand, count) &&
           !memchr(operand->data, kind == EXPR_OR, count);
}

// Each operand sees only the rows that those before it left open.
static bool compute_lazy(Arena *arena, const Expr *e, PickedRows rows, Vector *out, Diag *diag) {
    bool is_logic = e->kind == EXPR_AND || e->kind == EXPR_OR;
    size_t count = rows.picked.count;
    bool *unknown = NEW_ARRAY(arena, bool, count);
    Ints open = ints_run(arena, 0, count), taken = ints_reserve(arena, count);
    int *sources = NEW_ARRAY(arena, int, count);  // For each taken row, its place in the operand.
    for (size_t i = 0; i < e->args.count && open.count; i++) {
        bool is_last = i + 1 == e->args.count, is_when = e->kind == EXPR_CASE && !is_last;
        Vector operand;
        size_t left = taken.count = 0;
        TRY(compute_some(arena, e->args.items[i], rows, open, &operand, diag));
        if (is_logic && settles_none(e->kind, &operand, open.count)) continue;
        for (size_t row = 0; row < open.count; row++) {
            int place = open.items[row];
            unknown[place] |= vector_is_null(&operand, row);
            if ((is_last && !is_logic) || settles(e->kind, &operand, row)) {
                sources[taken.count] = (int)row;
                taken.items[taken.count++] = place;
            } else {
                open.items[left++] = place;
            }
        }
        open.count = left;
        if (is_when) TRY(compute_some(arena, e->args.items[++i], rows, taken, &operand, diag));
        copy_rows(out, (Selection){.listed = taken.items}, &operand,
                  is_when ? in_order : (Selection){.listed = sources}, taken.count);
    }
    EACH (place, open) {
        ((bool *)out->data)[*place] = e->kind == EXPR_AND;
        if (unknown[*place]) vector_set_null(out, (size_t)*place);
    }
    return true;
}

bool expr_compute(Arena *arena, const Expr *e, PickedRows rows, Vector *out, Diag *diag) {
    size_t count = rows.picked.count;
    *out = vector_new(arena, e->type, count);
    if (!count) return true;
    if (e->function == &repeat_round || e->function == &attempt_steps)
        return flow_compute(arena, e, rows, out, diag);
    if (e->kind >= EXPR_AND) return compute_lazy(arena, e, rows, out, diag);
    if (e->kind >= EXPR_CALL) return compute_eager(arena, e, rows, out, diag);
    if (e->kind == EXPR_CONSTANT) {
        Vector one = vector_new(arena, e->type, 1);
        vector_set(&one, 0, &e->value);
        if (!e->value.null) one.valid = NULL;
        copy_rows(out, in_order, &one, first_only, count);
        return true;
    }
    int column = ints_find(rows.ids, e->column);
    assert(rows.columns && column >= 0);
    copy_rows(out, in_order, &rows.columns[column], (Selection){.listed = rows.picked.items},
              count);
    return true;
}

bool expr_compute_value(Arena *arena, const Expr *e, Value *out, Diag *diag) {
    *out = e->value;
    if (e->kind == EXPR_CONSTANT) return true;
    Vector one;
    TRY(expr_compute(arena, e, (PickedRows){.picked = {&(int){0}, 1, 1}}, &one, diag));
    *out = vector_get(&one, 0);
    return true;
}

Value value_keep(Builder *storage, Value value) {
    if (value.null || !type_has_cells(value.type)) return value;
    char *place = builder_reserve(storage, value.text.len + 1);
    value.text.ptr = value.text.len ? memmove(place, value.text.ptr, value.text.len) : place;
    return value;
}
