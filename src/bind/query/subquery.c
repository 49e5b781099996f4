// Types subqueries. Every kind is spelled with two primitives, which attach.c later joins in:
// whether a rowset has a row, and an aggregate of all its rows.
#include "bind/query/internal.h"

// Stands for `e`, a value of the query around, inside the subquery.
static const Expr *parameter_for(Binder *b, struct QueryState *state, const Expr *e) {
    Field parameter = rel_field(b->maker, STR(""), e->type);
    APPEND(b->arena, &state->parameters, parameter);
    APPEND(b->arena, &state->arguments, e);
    return field_expr(b->arena, parameter);
}

static bool is_in_sight(const Scope *scope, const Expr *e) {
    EACH (arg, e->args) TRY(!(*arg)->has_column || is_in_sight(scope, *arg));
    if (e->kind != EXPR_COLUMN) return true;
    for (; scope; scope = scope->outer) {
        EACH (column, scope->columns) {
            if (column->id == e->column) return true;
        }
    }
    return false;
}

static bool is_grouped(const Scope *scope, const Expr *e) {
    for (; scope; scope = scope->outer) {
        if (exprs_find(scope->grouped, e) >= 0) return true;
    }
    return false;
}

static const Expr *pass_aggregate(void *context, const Expr *e) {
    Binder *b = context;
    if (e->kind == EXPR_COLUMN || (!e->has_column && !e->has_aggregate)) return e;
    if (is_grouped(b->query->scope, e)) return parameter_for(b, b->query, e);
    if (!expr_is_aggregate(e)) return NULL;
    return e->has_column && is_in_sight(b->query->scope, e) ? parameter_for(b, b->query, e) : e;
}

const Expr *pass_outer_aggregates(Binder *b, const Expr *e) {
    return b->query ? expr_rewrite(b->arena, e, pass_aggregate, b) : e;
}

// Gives one expression for each field of `rows`, or one in all for a test of existence.
static Exprs read_subquery(Binder *b, Rel *rows, bool tests_existence) {
    Subquery *subquery = CLONE(b->arena, (Subquery){rows, .tests_existence = tests_existence});
    EACH (field, rows->outer) {
        if (field->type.kind != TYPE_NULL) APPEND(b->arena, &subquery->parameters, *field);
    }
    Expr shape = {.kind = EXPR_SUBQUERY,
                  .pos = rows->pos,
                  .subquery = subquery,
                  .args = fields_exprs(b->arena, subquery->parameters)};
    Exprs uses = {0};
    for (; shape.column < (tests_existence ? 1 : (int)rows->fields.count); shape.column++) {
        shape.type = tests_existence ? TYPE(BOOL) : rows->fields.items[shape.column].type;
        APPEND(b->arena, &uses, expr_new(b->arena, shape));
    }
    assert(uses.items);
    return uses;
}

static Exprs totals_of(Binder *b, Rel *rows, Exprs aggregates) {
    return read_subquery(b, rel_group(b->maker, rows, aggregates, 0), false);
}

// The values of a rowset that has exactly one row by its shape. What is computed from totals moves
// to the query around, and so fails only for rows that use it.
static bool read_one_row(Binder *b, Rel *rows, Exprs *out) {
    enum { LARGEST_MOVED = 1000 };
    if (rows->kind == REL_VALUES && rows->rows.count == 1) {
        *out = rows->rows.items[0];
        return true;
    }
    if (rows->kind == REL_GROUP && !rows->key_count) {
        *out = read_subquery(b, rows, false);
        return true;
    }
    Exprs below = {0};
    TRY(rows->kind == REL_PROJECT && read_one_row(b, rows->inputs.items[0], &below));
    EACH (e, below) TRY(!(*e)->varies && (*e)->size <= LARGEST_MOVED);
    EACH (e, rows->exprs)
        APPEND(b->arena, out, expr_substitute(b->arena, *e, rows->inputs.items[0]->fields, below));
    return true;
}

// Whether the semijoin or antijoin has a row, if each of its inputs has just one. That is how
// `EXISTS (SELECT a, b INTERSECT SELECT c, d)` compares values that may be null. Otherwise null.
static const Expr *rows_match(Binder *b, const Rel *join) {
    Arena *arena = b->arena;
    Exprs values[2] = {0}, tests = {0};
    if (join->kind != REL_JOIN || join->condition ||
        (join->join != JOIN_LEFT_SEMI && join->join != JOIN_LEFT_ANTI) ||
        !read_one_row(b, join->inputs.items[0], &values[0]) ||
        !read_one_row(b, join->inputs.items[1], &values[1]))
        return NULL;
    EACH (key, join->keys) {
        const Expr *sides[2];
        for (int i = 0; i < 2; i++)
            sides[i] =
                expr_substitute(arena, key->sides[i], join->inputs.items[i]->fields, values[i]);
        if (sides[0]->type.nullable && sides[1]->type.nullable && !key->nulls_match) return NULL;
        APPEND(arena, &tests, expr_compare(arena, OP_EQUAL, true, sides[0], sides[1]));
    }
    const Expr *match = expr_logic(arena, EXPR_AND, tests);
    return join->join == JOIN_LEFT_SEMI ? match : expr_not(arena, match);
}

static bool has_rows_with_input(const Rel *rel) {
    return rel->kind == REL_PROJECT || (rel->kind == REL_GROUP && rel->key_count) ||
           (rel->kind == REL_SORT && rel->fetch && !rel->offset);
}

// The select list does not matter, and so cannot fail.
static const Expr *has_rows(Binder *b, Rel *rows) {
    while (has_rows_with_input(rows)) rows = rows->inputs.items[0];
    const Expr *match = rows_match(b, rows);
    if (match) return match;
    if (!rows->outer.count) rows = rel_limit(b->maker, rows, 1);
    rows = rel_project(b->maker, rows, EXPRS(b->arena, expr_bool(b->arena, true)), (Fields){0});
    return read_subquery(b, rows, true).items[0];
}

static bool at_most_one_kernel(Call *call) {
    EACH_ROW (row, call) {
        RESULT(call, bool)[row] = true;
        if (ARG(call, 0, int64_t)[row] <= 1) continue;
        diag_set(call->diag, E_SEVERAL_ROWS, NOWHERE,
                 "a subquery that stands for one value gave more than one row");
        diag_hint(call->diag, "Narrow it with WHERE, TOP 1 or an aggregate, or compare with IN.");
        return false;
    }
    return true;
}

static const Expr *only_value(Binder *b, Rel *rows, Pos pos) {
    static const Function at_most_one = {.name = "subquery", .kernel = at_most_one_kernel};
    Arena *arena = b->arena;
    Type type = type_nullable(rows->fields.items[0].type, true);
    Exprs values = {0};
    if (read_one_row(b, rows, &values) && values.count)
        return expr_retype(arena, values.items[0], type);
    const Expr *value = field_expr(arena, rows->fields.items[0]);
    values = totals_of(
        b, rows, EXPRS(arena, expr_count_rows(arena), expr_pick_value(arena, &any_value, value)));
    const Expr *check =
        expr_call(arena, &at_most_one, TYPE(BOOL), exprs_from(arena, values.items, 1), pos);
    return expr_case(arena, type, EXPRS(arena, check, values.items[1], expr_null(arena, type)),
                     pos);
}

// `probe op ANY (rows)`, where `test` is `probe op value`.
typedef struct {
    Rel *rows;
    const Expr *test;
    const Expr *probe, *value;  // Null unless the test compares one of each side.
} AnyTest;

// An inequality holds for some value just if it does for the least or the greatest.
static const Expr *is_true_for_any(Binder *b, AnyTest any) {
    Arena *arena = b->arena;
    Operator op = any.test->op;
    if (!any.probe || op == OP_EQUAL) return has_rows(b, rel_filter(b->maker, any.rows, any.test));
    Exprs ends = {0};
    if (op != OP_LESS && op != OP_LESS_EQUAL)
        APPEND(arena, &ends, expr_pick_value(arena, &least_value, any.value));
    if (op != OP_GREATER && op != OP_GREATER_EQUAL)
        APPEND(arena, &ends, expr_pick_value(arena, &greatest_value, any.value));
    ends = totals_of(b, any.rows, ends);
    EACH (end, ends) *end = expr_compare(arena, op, false, any.probe, *end);
    return expr_coalesce(arena, TYPE(BOOL),
                         EXPRS(arena, expr_logic(arena, EXPR_OR, ends), expr_bool(arena, false)),
                         any.test->pos);
}

static const Expr *is_unknown_for_any(Binder *b, AnyTest any) {
    Arena *arena = b->arena;
    if (!any.probe)
        return has_rows(b, rel_filter(b->maker, any.rows, expr_is_null(arena, any.test)));
    const Expr *known =
        expr_call(arena, &count_values, TYPE(INT64), EXPRS(arena, any.value), NOWHERE);
    Exprs counts = totals_of(b, any.rows, EXPRS(arena, expr_count_rows(arena), known));
    known = expr_case(
        arena, TYPE(INT64),
        EXPRS(arena, expr_is_null(arena, any.probe), expr_count(arena, 0), counts.items[1]),
        NOWHERE);
    return expr_compare(arena, OP_LESS, false, known, counts.items[0]);
}

static const Expr *holds_for_any(Binder *b, Rel *rows, const Expr *test) {
    Arena *arena = b->arena;
    AnyTest any = {.rows = rows, .test = test};
    if (test->kind == EXPR_COMPARE && !expr_reads(test->args.items[0], rows->fields) &&
        expr_is_over(test->args.items[1], rows->fields)) {
        any.probe = test->args.items[0];
        any.value = test->args.items[1];
    }
    const Expr *found = is_true_for_any(b, any);
    if (!test->type.nullable) return found;
    const Expr *unknown = expr_logic(
        arena, EXPR_AND, EXPRS(arena, is_unknown_for_any(b, any), expr_null(arena, TYPE(BOOL))));
    return expr_logic(arena, EXPR_OR, EXPRS(arena, found, unknown));
}

// A test holds for all rows unless its opposite holds for any.
static bool bind_quantified(Binder *b, const Node *node, Rel *rows, struct QueryState *state,
                            const Expr **out) {
    const Expr *probe, *test;
    TRY(b->language->value(&b->typer, node->operands.items[0], &probe));
    if (probe->kind != EXPR_COLUMN && probe->kind != EXPR_CONSTANT)
        probe = parameter_for(b, state, probe);
    TRY(b->language->compare(&b->typer, node->all ? operator_negated(node->op) : node->op, probe,
                             field_expr(b->arena, rows->fields.items[0]), node->pos, &test));
    *out = holds_for_any(b, rows, test);
    if (node->all) *out = expr_not(b->arena, *out);
    return true;
}

bool bind_relational(Typer *t, const Node *node, const Expr **out) {
    Binder *b = (Binder *)t;
    if (node->kind == NODE_CALL) return bind_over(b, node, out);
    struct QueryState state = {.scope = b->scope}, *around = b->query;
    Rel *rows;
    b->query = &state;
    bool ok = bind_query(b, node->query, &rows);
    b->query = around;
    TRY(ok);
    rows = without_order(b, rows);
    if (node->kind == NODE_EXISTS) {
        *out = has_rows(b, rows);
    } else if (rows->fields.count != 1) {
        return FAIL(b->diag, E_SUBQUERY_WIDTH, node->query->pos,
                    "this subquery must have one column, not %zu", rows->fields.count);
    } else if (node->kind == NODE_QUANTIFIED) {
        TRY(bind_quantified(b, node, rows, &state, out));
    } else {
        *out = only_value(b, rows, node->pos);
    }
    *out = expr_substitute(b->arena, *out, state.parameters, state.arguments);
    return true;
}
