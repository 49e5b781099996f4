// Binds SELECT: its list, its filters and its order.
#include "bind/query/internal.h"
#include "syntax/names.h"

// The select list. Later clauses add their expressions behind the items', so that grouping
// rewrites them all together.
typedef struct {
    Fields fields;
    Exprs exprs;
} Items;

static void add_item(Binder *b, Items *items, Str name, const Expr *value) {
    APPEND(b->arena, &items->fields, rel_field(b->maker, name, value->type));
    APPEND(b->arena, &items->exprs, value);
}

static bool bind_star(Binder *b, const Scope *scope, const Node *star, Items *items) {
    Names qualifier =
        star->operands.count ? node_dotted_name(b->arena, star->operands.items[0]) : (Names){0};
    size_t before = items->fields.count;
    EACH (column, scope->columns) {
        if (!column->hidden && qualifier_matches(b, column->qualifier, qualifier))
            add_item(b, items, column->name, column->value);
    }
    if (items->fields.count > before) return true;
    if (!qualifier.count)
        return FAIL_AS(263, b->diag, E_INVALID, star->pos, "* needs a FROM clause");
    Name last = qualifier.items[qualifier.count - 1];
    return FAIL_AS(107, b->diag, E_UNKNOWN_COLUMN, last.pos, "nothing in FROM is named '%.*s'",
                   STR_ARG(last.text));
}

static bool bind_item(Binder *b, const Scope *scope, const SelectItem *item, Items *items) {
    const Node *node = item->value;
    if (node->kind == NODE_STAR) return bind_star(b, scope, node, items);
    const Expr *value;
    TRY(bind_deferred_value(b, scope, node, &value));
    Str name = item->alias.text;
    if (!name.len && (node->kind == NODE_NAME || node->kind == NODE_MEMBER)) name = node->name.text;
    if (!name.len && b->language->needs_column_names) {
        diag_set(b->diag, E_INVALID, node->pos, "a computed column needs a name");
        diag_hint(b->diag, "Add AS and an alias after it.");
        return false;
    }
    add_item(b, items, name, value);
    return true;
}

// A bare name or number picks an item. Other keys see the input's columns, then the items'.
static bool bind_order_key(Binder *b, const Scope *input, const Items *items, const Node *key,
                           const Expr **out) {
    if (b->language->orders_by_position && key->kind == NODE_LITERAL &&
        type_is_integer(key->value.type)) {
        if (key->value.integer < 1 || key->value.integer > items->fields.count) {
            return FAIL_AS(108, b->diag, E_INVALID, key->pos,
                           "the select list has no column at this position");
        }
        *out = items->exprs.items[key->value.integer - 1];
        return true;
    }
    Scope named = {.outer = input->outer}, rest = *input;
    for (size_t i = 0; i < items->fields.count; i++) {
        APPEND(b->arena, &named.columns,
               (Visible){.name = items->fields.items[i].name, .value = items->exprs.items[i]});
    }
    Scope *first = key->kind == NODE_NAME ? &named : &rest;
    first->outer = first == &named ? &rest : &named;
    return bind_deferred_value(b, first, key, out) && check_key(b, *out, key->pos);
}

static bool bind_order_keys(Binder *b, const Scope *input, const Ordering *ordering, Items *items) {
    EACH (item, ordering->keys) {
        const Expr *key;
        TRY(bind_order_key(b, input, items, item->key, &key));
        APPEND(b->arena, &items->exprs, key);
    }
    return true;
}

// Computes what varies once, so that rows are sorted by the values that they show.
static void fix_varying(Binder *b, Exprs exprs, Rel **rel) {
    Exprs varying = {0};
    Fields fields = {0};
    EACH (e, exprs) {
        if ((*e)->varies) *e = field_for(b->maker, *e, &varying, &fields);
    }
    if (varying.count) *rel = rel_append(b->maker, *rel, varying, fields);
}

// Sorts by the expressions behind the items, and then computes the items.
static bool sort_and_project(Binder *b, const Ordering *ordering, Items items, Rel **rel) {
    assert(items.exprs.items);
    Exprs keys = {items.exprs.items + items.fields.count, ordering->keys.count, 0};
    if (keys.count) fix_varying(b, items.exprs, rel);
    TRY(sort_rows(b, ordering, keys, rel));
    items.exprs.count = items.fields.count;
    for (size_t i = 0; i < items.fields.count; i++)
        items.fields.items[i].type.nullable |= items.exprs.items[i]->type.nullable;
    *rel = rel_project(b->maker, *rel, items.exprs, items.fields);
    return true;
}

bool bind_ordering(Binder *b, const Ordering *ordering, Rel **rel) {
    Items items = {0};
    EACH (field, (*rel)->fields) add_item(b, &items, field->name, field_expr(b->arena, *field));
    TRY(bind_order_keys(b, &(Scope){.outer = b->scope}, ordering, &items));
    EACH (e, items.exprs) TRY(refuse_aggregate(b, *e, "this ORDER BY"));
    attach_subqueries(b, items.exprs, rel);
    return sort_and_project(b, ordering, items, rel);
}

static bool bind_group_keys(Binder *b, const Select *select, Scope *scope) {
    Exprs keys = {0};
    EACH (node, select->group_by) {
        const Expr **key = PUSH(b->arena, &keys);
        TRY(bind_deferred_value(b, scope, *node, key) && refuse_aggregate(b, *key, "GROUP BY"));
    }
    scope->grouped = keys;
    return true;
}

static bool bind_groups(Binder *b, const Select *select, const Scope *scope, Items *items,
                        Rel **rel) {
    GroupBy by = {scope->grouped, select->grouping_sets.items, select->grouping_sets.count};
    bool grouped = select->group_by.count || by.set_count || select->having;
    EACH (e, items->exprs) grouped |= (*e)->has_aggregate;
    if (!grouped) return true;
    if (select->having) {
        const Expr **having = PUSH(b->arena, &items->exprs);
        TRY(bind_deferred_condition(b, scope, select->having, having) && refuse_window(b, *having));
    }
    TRY(group_rows(b, scope, by, items->exprs, rel));
    if (select->having) *rel = filter_rows(b, *rel, items->exprs.items[--items->exprs.count]);
    return true;
}

// A grouping set gives null for each key that it leaves out.
static void allow_nulls(Binder *b, Scope *scope) {
    EACH (column, scope->columns)
        column->value =
            expr_retype(b->arena, column->value, type_nullable(column->value->type, true));
}

bool bind_select(Binder *b, const Query *query, Rel **out) {
    const Select *select = &query->select;
    Scope scope = {0};
    TRY(bind_from(b, select->from, &scope, out));
    if (select->where) TRY(bind_where(b, &scope, select->where, out));
    if (select->grouping_sets.count) allow_nulls(b, &scope);
    TRY(bind_group_keys(b, select, &scope));
    Items items = {0};
    EACH (item, select->items) TRY(bind_item(b, &scope, item, &items));
    if (b->language->needs_column_names) TRY(check_distinct_names(b, items.fields, query->pos));
    TRY(bind_order_keys(b, &scope, &select->ordering, &items));
    TRY(bind_groups(b, select, &scope, &items, out));
    attach_windows(b, items.exprs, out);
    attach_subqueries(b, items.exprs, out);
    if (select->distinct) {
        Exprs keys = exprs_from(b->arena, items.exprs.items, items.fields.count);
        TRY(bind_grouping(b, NULL, keys, items.exprs, out));
    }
    return sort_and_project(b, &select->ordering, items, out);
}
