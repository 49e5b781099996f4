// Binds grouping, of which DISTINCT is a case.
#include "bind/query/query.h"
#include "expr/aggregate.h"

// Under a collation, a group shows the spelling of one of its rows.

typedef struct {
    Binder *binder;
    Rel group;
    Exprs keys;
    Exprs key_values;    // What stands for each key above the grouping.
    const Expr *stray;   // A column that is neither grouped nor aggregated.
    const Expr *nested;  // An aggregate of an aggregate.
} Grouping;

static const Expr *output_for(Grouping *g, const Expr *e) {
    Binder *b = g->binder;
    size_t place = 0;
    while (place < g->group.exprs.count && !expr_equal(g->group.exprs.items[place], e)) place++;
    if (place == g->group.exprs.count) {
        APPEND(b->arena, &g->group.exprs, e);
        APPEND(b->arena, &g->group.fields, rel_field(b->maker, STR(""), e->type));
    }
    return field_expr(b->arena, g->group.fields.items[place]);
}

static const Expr *lift(void *context, const Expr *e) {
    Grouping *g = context;
    for (size_t i = 0; i < g->keys.count; i++) {
        if (expr_equal(g->keys.items[i], e))
            return expr_retype(g->binder->arena, g->key_values.items[i], e->type);
    }
    if (e->kind == EXPR_COLUMN && !g->stray) g->stray = e;
    if (e->kind != EXPR_CALL || !e->function->aggregate) return NULL;
    EACH (arg, e->args) {
        if ((*arg)->has_aggregate) g->nested = *arg;
    }
    return output_for(g, e);
}

static bool not_grouped(Binder *b, const Scope *scope, const Expr *stray) {
    if (!scope)
        return FAIL(b->diag, E_NOT_GROUPED, stray->pos,
                    "with DISTINCT, ORDER BY can use only what the select list has");
    Str name = {0};
    EACH (column, scope->columns) {
        if (column->id == stray->column) name = column->name;
    }
    diag_set(b->diag, E_NOT_GROUPED, stray->pos,
             "the column '%.*s' is neither grouped nor aggregated", STR_ARG(name));
    diag_hint(b->diag, "Add it to GROUP BY, or put it inside an aggregate such as MAX.");
    return false;
}

bool bind_grouping(Binder *b, const Scope *scope, Exprs keys, Exprs uses, Rel **rel) {
    Grouping g = {.binder = b, .group.kind = REL_GROUP, .keys = keys};
    const Expr **compared = NEW_ARRAY(b->arena, const Expr *, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        compared[i] = b->language->key(&b->typer, keys.items[i], false);
        APPEND(b->arena, &g.key_values, output_for(&g, compared[i]));
    }
    g.group.key_count = g.group.exprs.count;
    for (size_t i = 0; i < keys.count; i++) {
        const Expr *key = keys.items[i];
        if (compared[i] == key) continue;
        g.key_values.items[i] = output_for(
            &g, expr_call(b->arena, &any_value, key->type, EXPRS(b->arena, key), key->pos));
    }
    EACH (use, uses) *use = expr_rewrite(b->arena, *use, lift, &g);
    if (g.nested) return refuse_aggregate(b, g.nested, "another aggregate");
    if (g.stray) return not_grouped(b, scope, g.stray);
    *rel = rel_new(b->maker, g.group, *rel, NULL);
    return true;
}

bool bind_distinct(Binder *b, Rel **rel) {
    Fields fields = (*rel)->fields;
    Exprs uses = fields_exprs(b->arena, fields);
    TRY(bind_grouping(b, NULL, fields_exprs(b->arena, fields), uses, rel));
    *rel = rel_project(b->maker, *rel, uses, fields);
    return true;
}
