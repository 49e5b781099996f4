// Sorts rows and keeps some: ORDER BY, TOP, OFFSET and FETCH.
#include "bind/query/internal.h"
#include "expr/apply.h"

bool check_key(Binder *b, const Expr *key, Pos pos) {
    if (key->type.kind != TYPE_PACKED) return true;
    Str type = b->language->type_name(b->arena, key->type);
    diag_set(b->diag, E_TYPE_MISMATCH, pos, "cannot sort, group or match rows by a %.*s",
             STR_ARG(type));
    diag_hint(b->diag, "Make a string of it with String.Join, or rows with EXPLODE.");
    return false;
}

SortKey sort_key(Binder *b, const Expr *value, bool descending) {
    return (SortKey){b->language->key(&b->typer, value, true), descending,
                     b->language->nulls_sort_lowest && !descending};
}

static bool count_kernel(Call *call) {
    for (size_t row = 0; row < call->rows; row++) {
        RESULT(call, int64_t)[row] = ARG(call, 0, int64_t)[row];
        if (vector_is_null(&call->args[0], row) || RESULT(call, int64_t)[row] < 0)
            return FAIL_AS(1014, call->diag, E_INVALID, NOWHERE,
                           "a count of rows cannot be negative or null");
    }
    return true;
}

// That share of the rows, rounded up.
static bool percent_kernel(Call *call) {
    for (size_t row = 0; row < call->rows; row++) {
        double percent = ARG(call, 0, double)[row];
        if (vector_is_null(&call->args[0], row) || !(percent >= 0 && percent <= 100))
            return FAIL_AS(1031, call->diag, E_INVALID, NOWHERE,
                           "a percentage of rows must be from 0 to 100");
        double share = percent * (double)ARG(call, 1, int64_t)[row] / 100;
        RESULT(call, int64_t)[row] = (int64_t)share + ((double)(int64_t)share < share);
    }
    return true;
}

static const Function row_count = {.name = "TOP", .kernel = count_kernel, .sees_null = true};
static const Function row_share = {.name = "TOP", .kernel = percent_kernel, .sees_null = true};

static bool bind_amount(Binder *b, const Node *node, Type type, const Expr **out) {
    return bind_deferred_value(b, b->scope, node, out) && refuse_aggregate(b, *out, "TOP") &&
           bind_assign(b, *out, type, node->pos, out);
}

// Gives a constant unless the count comes from a subquery or an outer row. Null gives null.
static bool bind_count(Binder *b, const Node *node, const Expr **out) {
    *out = NULL;
    if (!node) return true;
    TRY(bind_amount(b, node, NULLABLE(INT64), out));
    *out = expr_apply(b->arena, &row_count, TYPE(INT64), EXPRS(b->arena, *out), node->pos);
    if ((*out)->has_column) return true;
    Value count;
    TRY(evaluate(b, *out, &count));
    *out = expr_constant(b->arena, count, node->pos);
    return true;
}

// Gives null for 100 percent.
static bool bind_share(Binder *b, const Node *node, Rel **rel, const Expr **out) {
    const Expr *percent;
    TRY(bind_amount(b, node, NULLABLE(DOUBLE), &percent));
    *out = NULL;
    if (percent->kind == EXPR_CONSTANT && !percent->value.null && percent->value.real == 100)
        return true;
    const Expr *total =
        rel_window(b->maker, rel, window_of_all(b->arena, &count_rows, (SortKeys){0}));
    *out = expr_call(b->arena, &row_share, TYPE(INT64), EXPRS(b->arena, percent, total), node->pos);
    return true;
}

// Numbers the rows, and keeps those whose number is `op` the count.
static void keep_numbered(Binder *b, const Function *numbering, SortKeys order, Operator op,
                          const Expr *count, Rel **rel) {
    const Expr *number = rel_window(b->maker, rel, window_of_all(b->arena, numbering, order));
    *rel = filter_rows(b, *rel, expr_compare(b->arena, op, false, number, count));
}

bool sort_rows(Binder *b, const Ordering *ordering, Exprs keys, Rel **rel) {
    Rel sort = {.kind = REL_SORT, .fetch = FETCH_ALL};
    for (size_t i = 0; i < keys.count; i++) {
        if (expr_is_foldable(keys.items[i])) continue;
        APPEND(b->arena, &sort.order,
               sort_key(b, keys.items[i], ordering->keys.items[i].descending));
    }
    if (ordering->with_ties && !keys.count)
        return FAIL_AS(1062, b->diag, E_INVALID, ordering->fetch->pos,
                       "WITH TIES needs an ORDER BY");
    const Expr *offset, *fetch;
    TRY(bind_count(b, ordering->offset, &offset));
    TRY(ordering->percent ? bind_share(b, ordering->fetch, rel, &fetch)
                          : bind_count(b, ordering->fetch, &fetch));
    bool numbers_fetch = fetch && (fetch->has_column || ordering->with_ties);
    if (offset && (offset->has_column || numbers_fetch)) {
        keep_numbered(b, &number_rows, sort.order, OP_GREATER, offset, rel);
    } else if (offset) {
        sort.offset = (int64_t)offset->value.integer;
    }
    if (numbers_fetch) {
        keep_numbered(b, ordering->with_ties ? &rank_rows : &number_rows, sort.order, OP_LESS_EQUAL,
                      fetch, rel);
    } else if (fetch) {
        sort.fetch = (int64_t)fetch->value.integer;
    }
    sort.fields = (*rel)->fields;
    if (sort.order.count || sort.offset || sort.fetch != FETCH_ALL)
        *rel = rel_new(b->maker, sort, *rel, NULL);
    return true;
}

Rel *without_order(Binder *b, Rel *rel) {
    const Rel *sort = rel->kind == REL_PROJECT ? rel->inputs.items[0] : NULL;
    if (!sort || sort->kind != REL_SORT || sort->offset || sort->fetch != FETCH_ALL) return rel;
    return rel_project(b->maker, sort->inputs.items[0], rel->exprs, rel->fields);
}
