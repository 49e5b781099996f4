// Binds grouping, of which DISTINCT is a case. For grouping sets each row is copied once for each
// set, with nulls for the keys that the set leaves out, and the set's number is one more key. If
// the aggregates allow, the rows are first grouped by all the keys, so that fewer are copied.
#include "bind/query/internal.h"

typedef struct {
    Binder *binder;
    GroupBy by;
    Fields input;
    Rel group;
    Rel *first;             // The grouping by all keys, if there is one.
    Exprs key_values;       // What stands for each key above the grouping.
    const Expr *set;        // The number of a group's set, if there are sets.
    const Expr *stray;      // A column that is neither grouped nor aggregated.
    Pos stray_pos;          // Its place, or that of the subquery that reads it.
    const Expr *nested;     // An aggregate or a window inside an aggregate.
    const Expr *not_a_key;  // An argument of GROUPING.
} Grouping;

static const Expr *output_for(Grouping *g, const Expr *e) {
    return field_for(g->binder->maker, e, &g->group.exprs, &g->group.fields);
}

// `e` is over the input. Gives what stands for it in `group`.
static const Expr *through_first(Grouping *g, const Expr *e) {
    return g->first ? field_for(g->binder->maker, e, &g->first->exprs, &g->first->fields) : e;
}

static bool set_has(const Grouping *g, size_t set, const Expr *key) {
    EACH (place, g->by.sets[set]) {
        if (expr_equal(g->by.keys.items[*place], key)) return true;
    }
    return false;
}

static const Expr *lift_grouping_bits(Grouping *g, const Expr *e) {
    Arena *arena = g->binder->arena;
    EACH (arg, e->args) {
        if (exprs_find(g->by.keys, *arg) < 0) g->not_a_key = *arg;
    }
    Exprs choices = {0};
    for (size_t set = 0; set < MAX(g->by.set_count, 1); set++) {
        Int128 bits = 0;
        EACH (arg, e->args) bits = 2 * bits + (g->set && !set_has(g, set, *arg));
        APPEND(arena, &choices, expr_constant(arena, value_integer(e->type, bits), e->pos));
    }
    return expr_choose(arena, e->type, g->set, choices);
}

static const Expr *lift(void *context, const Expr *e) {
    Grouping *g = context;
    if (e->kind == EXPR_COLUMN && fields_find(g->input, e->column) < 0) return e;
    int key = exprs_find(g->by.keys, e);
    if (key >= 0) {
        return expr_retype(g->binder->arena, g->key_values.items[key],
                           type_nullable(e->type, e->type.nullable || g->set));
    }
    if (e->pos.script && !g->stray) g->stray_pos = e->pos;
    if (e->kind == EXPR_COLUMN && !g->stray) g->stray = e;
    if (!expr_is_aggregate(e)) return NULL;
    if (e->function == &grouping_bits) return lift_grouping_bits(g, e);
    EACH (arg, e->args) {
        if ((*arg)->has_aggregate || (*arg)->has_window) g->nested = *arg;
    }
    return output_for(g, g->first ? aggregate_in_two(g->binder->maker, g->first, e) : e);
}

// `value` in the copies for the sets that have `key`, and null in the others.
static const Expr *only_in_sets(const Grouping *g, const Expr *copy, const Expr *key,
                                const Expr *value) {
    if (!copy) return value;
    Arena *arena = g->binder->arena;
    Exprs sets = EXPRS(arena, copy);
    for (size_t set = 0; set < g->by.set_count; set++) {
        if (set_has(g, set, key)) APPEND(arena, &sets, expr_count(arena, (int64_t)set));
    }
    if (sets.count > g->by.set_count) return value;
    const Expr *null = expr_null(arena, value->type);
    return expr_case(arena, null->type, EXPRS(arena, expr_in(arena, false, sets), value, null),
                     value->pos);
}

// Under a collation, a group shows the spelling of one of its rows.
static void add_keys(Grouping *g, const Expr *copy) {
    Binder *b = g->binder;
    Exprs keys = g->by.keys;
    if (copy) g->set = output_for(g, copy);
    bool *collated = NEW_ARRAY(b->arena, bool, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = keys.items[i], *compared = b->language->key(&b->typer, key, false);
        collated[i] = compared != key;
        APPEND(b->arena, &g->key_values,
               output_for(g, only_in_sets(g, copy, key, through_first(g, compared))));
    }
    g->group.key_count = g->group.exprs.count;
    if (g->first) g->first->key_count = g->first->exprs.count;
    for (size_t i = 0; i < keys.count; i++) {
        if (!collated[i]) continue;
        const Expr *shown = keys.items[i];
        if (g->first) shown = through_first(g, expr_pick_value(b->arena, &any_value, shown));
        shown = only_in_sets(g, copy, keys.items[i], shown);
        g->key_values.items[i] = output_for(g, expr_pick_value(b->arena, &any_value, shown));
    }
}

// A set with no keys has its row even if there is no input.
static Rel *with_grand_totals(const Grouping *g, Rel *groups) {
    Binder *b = g->binder;
    Rel totals = {.kind = REL_VALUES, .fields = {groups->fields.items, 1, 0}};
    for (size_t set = 0; set < g->by.set_count; set++) {
        if (!g->by.sets[set].count)
            APPEND(b->arena, &totals.rows, EXPRS(b->arena, expr_count(b->arena, (int64_t)set)));
    }
    if (!totals.rows.count) return groups;
    Rel *all =
        join_back(b, JOIN_FULL, groups, rel_new(b->maker, totals, NULL, NULL), totals.fields, NULL);
    Exprs values = fields_exprs(b->arena, groups->fields);
    for (size_t i = groups->key_count; i < values.count; i++)
        values.items[i] = expr_or_empty(b->arena, values.items[i]);
    return rel_project(b->maker, all, values, groups->fields);
}

static bool not_grouped(Binder *b, const Scope *scope, const Expr *stray, Pos pos) {
    if (!scope)
        return FAIL_AS(145, b->diag, E_NOT_GROUPED, pos,
                       "with DISTINCT, ORDER BY can use only what the select list has");
    Str name = {0};
    EACH (column, scope->columns) {
        if (column->id == stray->column) name = column->name;
    }
    diag_set(b->diag, E_NOT_GROUPED, pos, "the column '%.*s' is neither grouped nor aggregated",
             STR_ARG(name));
    diag_hint(b->diag, "Add it to GROUP BY, or put it inside an aggregate such as MAX.");
    return false;
}

static bool aggregates_merge(Exprs exprs) {
    EACH (item, exprs) {
        const Expr *e = *item;
        if (expr_is_aggregate(e) && e->function != &grouping_bits) TRY(aggregate_merges(e));
        TRY(!e->has_aggregate || aggregates_merge(e->args));
    }
    return true;
}

// Puts the steps that come before `group` over the input.
static Rel *rows_to_group(Grouping *g, Rel *rows, Field copy) {
    Binder *b = g->binder;
    if (g->first) {
        attach_subqueries(b, g->first->exprs, &rows);
        rows = rel_new(b->maker, *g->first, rows, NULL);
    }
    if (g->by.set_count)
        rel_expand_as(b->maker, &rows, expr_count(b->arena, (int64_t)g->by.set_count), copy);
    attach_subqueries(b, g->group.exprs, &rows);
    return rows;
}

bool group_rows(Binder *b, const Scope *scope, GroupBy by, Exprs uses, Rel **rel) {
    EACH (key, by.keys) TRY(check_key(b, *key, (*key)->pos));
    Grouping g = {.binder = b, .by = by, .input = (*rel)->fields, .group.kind = REL_GROUP};
    if (by.set_count > 1 && by.keys.count && aggregates_merge(uses))
        g.first = CLONE(b->arena, (Rel){.kind = REL_GROUP});
    Field copy = by.set_count ? rel_field(b->maker, STR(""), TYPE(INT64)) : (Field){0};
    add_keys(&g, by.set_count ? field_expr(b->arena, copy) : NULL);
    EACH (use, uses) *use = expr_rewrite(b->arena, *use, lift, &g);
    if (g.nested) {
        return refuse_aggregate(b, g.nested, "another aggregate") ||
               diag_number(b->diag, g.nested->has_window ? 4109 : 130);
    }
    if (g.stray) return not_grouped(b, scope, g.stray, g.stray_pos);
    if (g.not_a_key)
        return FAIL_AS(8161, b->diag, E_NOT_GROUPED, g.not_a_key->pos,
                       "GROUPING takes only what GROUP BY has");
    // With no aggregate and no key, as in HAVING 1 = 1, there is still one group.
    if (!g.group.exprs.count) output_for(&g, expr_count_rows(b->arena));
    *rel = with_grand_totals(&g, rel_new(b->maker, g.group, rows_to_group(&g, *rel, copy), NULL));
    return true;
}

bool bind_grouping(Binder *b, const Scope *scope, Exprs keys, Exprs uses, Rel **rel) {
    return group_rows(b, scope, (GroupBy){.keys = keys}, uses, rel);
}

bool bind_distinct(Binder *b, Rel **rel) {
    Fields fields = (*rel)->fields;
    Exprs uses = fields_exprs(b->arena, fields);
    TRY(bind_grouping(b, NULL, fields_exprs(b->arena, fields), uses, rel));
    *rel = rel_project(b->maker, *rel, uses, fields);
    return true;
}
