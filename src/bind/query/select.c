// Binds SELECT: its list, its filters and its order.
#include "bind/query/query.h"

// The select list. Later clauses add their expressions behind the items', so that grouping
// rewrites them all together.
typedef struct {
    Fields fields;
    Exprs exprs;
} Items;

static Names dotted_name(Binder *b, const Node *node) {
    Names name = node->kind == NODE_MEMBER ? dotted_name(b, node->operands.items[0]) : (Names){0};
    APPEND(b->arena, &name, node->name);
    return name;
}

static void add_item(Binder *b, Items *items, Str name, const Expr *value) {
    APPEND(b->arena, &items->fields, rel_field(b->maker, name, value->type));
    APPEND(b->arena, &items->exprs, value);
}

static bool bind_star(Binder *b, const Scope *scope, const Node *star, Items *items) {
    Names qualifier = star->operands.count ? dotted_name(b, star->operands.items[0]) : (Names){0};
    size_t before = items->fields.count;
    EACH (column, scope->columns) {
        if (!column->hidden && qualifier_matches(b, column->qualifier, qualifier))
            add_item(b, items, column->name, column->value);
    }
    if (items->fields.count > before) return true;
    if (!qualifier.count) return FAIL(b->diag, E_INVALID, star->pos, "* needs a FROM clause");
    Name last = qualifier.items[qualifier.count - 1];
    return FAIL(b->diag, E_UNKNOWN_COLUMN, last.pos, "nothing in FROM is named '%.*s'",
                STR_ARG(last.text));
}

static bool bind_item(Binder *b, const Scope *scope, const SelectItem *item, Items *items) {
    const Node *node = item->value;
    if (node->kind == NODE_STAR) return bind_star(b, scope, node, items);
    const Expr *value;
    TRY(bind_value(b, scope, node, &value));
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
            return FAIL(b->diag, E_INVALID, key->pos,
                        "the select list has no column at this position");
        }
        *out = items->exprs.items[key->value.integer - 1];
        return true;
    }
    Scope named = {0}, rest = *input;
    for (size_t i = 0; i < items->fields.count; i++) {
        APPEND(b->arena, &named.columns,
               (Visible){.name = items->fields.items[i].name, .value = items->exprs.items[i]});
    }
    Scope *first = key->kind == NODE_NAME ? &named : &rest;
    first->outer = first == &named ? &rest : &named;
    TRY(bind_value(b, first, key, out));
    return (*out)->type.kind != TYPE_PACKED ||
           FAIL(b->diag, E_TYPE_MISMATCH, key->pos, "this value has no order");
}

static bool bind_order_keys(Binder *b, const Scope *input, const Ordering *ordering, Items *items) {
    EACH (item, ordering->keys) {
        const Expr *key;
        TRY(bind_order_key(b, input, items, item->key, &key));
        APPEND(b->arena, &items->exprs, key);
    }
    return true;
}

static bool bind_row_count(Binder *b, const Node *node, int64_t *out) {
    if (!node) return true;
    Value count;
    TRY(bind_constant(b, node, NULLABLE(INT64), &count));
    *out = (int64_t)count.integer;
    return (!count.null && *out >= 0) ||
           FAIL(b->diag, E_INVALID, node->pos, "a count of rows cannot be negative or null");
}

// Sorts by the expressions behind the items, and then computes the items.
static bool sort_and_project(Binder *b, const Ordering *ordering, Items items, Rel **rel) {
    Rel sort = {.kind = REL_SORT, .fields = (*rel)->fields, .fetch = FETCH_ALL};
    assert(items.exprs.items);
    for (size_t i = 0; i < ordering->keys.count; i++) {
        const Expr *key = items.exprs.items[items.fields.count + i];
        bool descending = ordering->keys.items[i].descending;
        if (expr_is_foldable(key)) continue;
        APPEND(b->arena, &sort.order,
               (SortKey){b->language->key(&b->typer, key, true), descending,
                         b->language->nulls_sort_lowest && !descending});
    }
    TRY(bind_row_count(b, ordering->offset, &sort.offset) &&
        bind_row_count(b, ordering->fetch, &sort.fetch));
    if (sort.order.count || sort.offset || sort.fetch != FETCH_ALL)
        *rel = rel_new(b->maker, sort, *rel, NULL);
    items.exprs.count = items.fields.count;
    *rel = rel_project(b->maker, *rel, items.exprs, items.fields);
    return true;
}

bool bind_ordering(Binder *b, const Ordering *ordering, Rel **rel) {
    Items items = {0};
    EACH (field, (*rel)->fields) add_item(b, &items, field->name, field_expr(b->arena, *field));
    TRY(bind_order_keys(b, &(Scope){0}, ordering, &items));
    EACH (e, items.exprs) TRY(refuse_aggregate(b, *e, "this ORDER BY"));
    return sort_and_project(b, ordering, items, rel);
}

static bool bind_groups(Binder *b, const Select *select, const Scope *scope, Items *items,
                        Rel **rel) {
    bool grouped = select->group_by.count || select->having;
    EACH (e, items->exprs) grouped |= (*e)->has_aggregate;
    if (!grouped) return true;
    Exprs keys = {0};
    EACH (node, select->group_by) {
        const Expr **key = PUSH(b->arena, &keys);
        TRY(bind_value(b, scope, *node, key) && refuse_aggregate(b, *key, "GROUP BY"));
    }
    if (select->having)
        TRY(bind_condition(b, scope, select->having, PUSH(b->arena, &items->exprs)));
    TRY(bind_grouping(b, scope, keys, items->exprs, rel));
    if (select->having) *rel = rel_filter(b->maker, *rel, items->exprs.items[--items->exprs.count]);
    return true;
}

bool bind_select(Binder *b, const Query *query, Rel **out) {
    const Select *select = &query->select;
    Scope scope = {0};
    TRY(bind_from(b, select->from, &scope, out));
    if (select->where) TRY(bind_where(b, &scope, select->where, out));
    Items items = {0};
    EACH (item, select->items) TRY(bind_item(b, &scope, item, &items));
    if (b->language->needs_column_names) TRY(check_distinct_names(b, items.fields, query->pos));
    TRY(bind_order_keys(b, &scope, &select->ordering, &items));
    TRY(bind_groups(b, select, &scope, &items, out));
    if (select->distinct) {
        Exprs keys = exprs_from(b->arena, items.exprs.items, items.fields.count);
        TRY(bind_grouping(b, NULL, keys, items.exprs, out));
    }
    return sort_and_project(b, &select->ordering, items, out);
}
