// Binds PIVOT, which is a grouping, and UNPIVOT, which copies each row once for each column.
#include "bind/query/internal.h"

// What is left of the input, and then the new columns.
typedef struct {
    Fields fields;
    Exprs values;
} Turned;

static void add_column(Binder *b, Turned *t, Str name, const Expr *value) {
    APPEND(b->arena, &t->fields, rel_field(b->maker, name, value->type));
    APPEND(b->arena, &t->values, value);
}

static Turned unused_columns(Binder *b, const Scope *scope, Exprs uses) {
    Turned t = {0};
    EACH (column, scope->columns) {
        Fields field = {&(Field){.id = column->id}, 1, 1};
        bool is_left_out = column->hidden;
        EACH (use, uses) is_left_out |= expr_reads(*use, field);
        if (!is_left_out) add_column(b, &t, column->name, column->value);
    }
    return t;
}

static const Expr *name_text(Binder *b, Name name) {
    enum { LONGEST_NAME = 128 };
    Type type = {.kind = TYPE_STRING, .length = b->language->names_ignore_case ? LONGEST_NAME : 0};
    return expr_constant(b->arena, value_text(type, name.text), name.pos);
}

typedef struct {
    Arena *arena;
    const Expr *test;
    bool counts_rows;
} Narrowing;

// Aggregates skip nulls, so one sees only the rows that pass if its first argument is else null.
static const Expr *narrow_aggregate(void *context, const Expr *e) {
    Narrowing *n = context;
    if (!expr_is_aggregate(e)) return NULL;
    n->counts_rows |= !e->args.count;
    Expr narrowed = *e;
    narrowed.args = exprs_from(n->arena, e->args.items, e->args.count);
    if (!e->args.count) {
        narrowed.function = &count_values;
        APPEND(n->arena, &narrowed.args, expr_bool(n->arena, true));
    }
    const Expr *value = narrowed.args.items[0], *null = expr_null(n->arena, value->type);
    narrowed.args.items[0] =
        expr_case(n->arena, null->type, EXPRS(n->arena, n->test, value, null), value->pos);
    return expr_new(n->arena, narrowed);
}

// T-SQL's column names are their own keys.
static bool bind_test(Binder *b, const Pivot *pivot, const Scope *scope, const Expr *column,
                      size_t place, const Expr **out) {
    Name name = pivot->values.items[place];
    if (!pivot->keys.count)
        return b->language->compare(&b->typer, OP_EQUAL, column, name_text(b, name), name.pos, out);
    Node *sides[] = {pivot->column, pivot->keys.items[place]};
    Node test = {NODE_OPERATOR, sides[1]->pos, {sides, 2, 2}, .op = OP_EQUAL};
    return bind_condition(b, scope, &test, out) && refuse_aggregate(b, *out, "PIVOT's list");
}

static bool turn_to_columns(Binder *b, const Pivot *pivot, const Scope *scope, Turned *t,
                            Rel **rel) {
    const Expr *aggregate, *column;
    TRY(bind_value(b, scope, pivot->aggregate, &aggregate) &&
        bind_value(b, scope, pivot->column, &column));
    *t = unused_columns(b, scope, EXPRS(b->arena, aggregate, column));
    Exprs keys = exprs_from(b->arena, t->values.items, t->values.count);
    Narrowing n = {.arena = b->arena};
    EACH (name, pivot->values) {
        TRY(bind_test(b, pivot, scope, column, (size_t)(name - pivot->values.items), &n.test));
        add_column(b, t, name->text, expr_rewrite(b->arena, aggregate, narrow_aggregate, &n));
    }
    if (!aggregate->has_aggregate || (n.counts_rows && !pivot->keys.count))
        return FAIL(b->diag, E_INVALID, pivot->aggregate->pos,
                    "PIVOT needs an aggregate of a column, such as SUM(amount) or COUNT(id)");
    return bind_grouping(b, scope, keys, t->values, rel);
}

// INCLUDE NULLS keeps one copy of a row whose values are all null.
static const Expr *is_first_of_nulls(Binder *b, const Expr *place, Exprs values) {
    Exprs tests =
        EXPRS(b->arena, expr_compare(b->arena, OP_EQUAL, false, place, expr_count(b->arena, 0)));
    EACH (value, values) APPEND(b->arena, &tests, expr_is_null(b->arena, *value));
    return expr_logic(b->arena, EXPR_AND, tests);
}

static bool turn_to_rows(Binder *b, const Pivot *pivot, const Scope *scope, Turned *t, Rel **rel) {
    Exprs values = {0}, names = {0};
    EACH (name, pivot->values) {
        const Node column = {.kind = NODE_NAME, .pos = name->pos, .name = *name};
        TRY(bind_value(b, scope, &column, PUSH(b->arena, &values)));
        APPEND(b->arena, &names, name_text(b, *name));
    }
    assert(values.items && names.items);
    *t = unused_columns(b, scope, values);
    Type type = type_nullable(values.items[0]->type, true);
    EACH (value, values)
        TRY(b->language->unite(&b->typer, type, (*value)->type, (*value)->pos, &type));
    EACH (value, values) TRY(bind_assign(b, *value, type, (*value)->pos, value));
    const Expr *place = rel_expand(b->maker, rel, expr_count(b->arena, (int64_t)values.count));
    const Expr *value = rel_extend(b->maker, rel, expr_choose(b->arena, type, place, values));
    const Expr *is_null = expr_is_null(b->arena, value), *kept = expr_not(b->arena, is_null);
    const Expr *no_name = expr_null(b->arena, names.items[0]->type);
    const Expr *name = expr_choose(b->arena, no_name->type, place, names);
    if (pivot->includes_nulls) {
        kept = expr_logic(b->arena, EXPR_OR,
                          EXPRS(b->arena, kept, is_first_of_nulls(b, place, values)));
        name = expr_case(b->arena, name->type, EXPRS(b->arena, is_null, no_name, name), name->pos);
    }
    *rel = rel_filter(b->maker, *rel, kept);
    add_column(b, t, pivot->value_column.text, value);
    add_column(b, t, pivot->column->name.text, name);
    return true;
}

bool bind_pivot(Binder *b, const Pivot *pivot, const Scope *scope, Rel **rel) {
    Turned t;
    TRY((pivot->aggregate ? turn_to_columns : turn_to_rows)(b, pivot, scope, &t, rel));
    *rel = rel_project(b->maker, *rel, t.values, t.fields);
    return true;
}
