// Binds FROM: its sources, and the names by which they are known.
#include "bind/query/internal.h"

// The name of a table or view is completed, so that any end of it may qualify a column.
static Strs qualifier_of(Binder *b, const FromItem *item) {
    Strs qualifier = {0};
    Names written = item->source && !item->alias.text.len ? item->source->name : (Names){0};
    if (item->alias.text.len) APPEND(b->arena, &qualifier, item->alias.text);
    // OPENJSON(...) WITH (...) has no name but its alias.
    if (!written.count || item->source->columns.count) return qualifier;
    bool is_object = written.count > 1 || !variable_find(b, written.items[0].text);
    const Str current[] = {{0}, b->environment->place.schema, b->environment->place.database};
    for (size_t i = is_object ? COUNT_OF(current) : 1; i--;) {
        Str part = i < written.count ? written.items[written.count - 1 - i].text : (Str){0};
        APPEND(b->arena, &qualifier, part.len ? part : current[i]);
    }
    return qualifier;
}

static bool check_new_qualifier(Binder *b, const Scope *scope, Strs qualifier, Pos pos) {
    Names written = {0};
    EACH (part, qualifier) APPEND(b->arena, &written, (Name){.text = *part});
    EACH (column, scope->columns) {
        if (!written.count || !qualifier_matches(b, column->qualifier, written)) continue;
        diag_set(b->diag, E_NAME_TAKEN, pos, "FROM has two sources named '%.*s'",
                 STR_ARG(written.items[written.count - 1].text));
        diag_hint(b->diag, "Give each an alias of its own with AS.");
        return diag_number(b->diag, qualifier.count == 1 ? 1011 : 1013);
    }
    return true;
}

// Their conditions see only one another.
static bool bind_nested(Binder *b, const FromItem *item, Scope *scope, Rel **out) {
    Scope inner = {0};
    TRY(bind_from(b, item->nested, &inner, out));
    EACH (column, inner.columns) TRY(check_new_qualifier(b, scope, column->qualifier, item->pos));
    EACH (column, inner.columns) APPEND(b->arena, &scope->columns, *column);
    return true;
}

static bool explodes(const FromItem *item) {
    return item->source &&
           (item->source->kind == QUERY_EXPLODE || item->source->kind == QUERY_APPLIER);
}

static bool bind_source(Binder *b, const FromItem *item, Scope *scope, Rel **out) {
    if (item->pivot) {
        Scope turned = {0};
        TRY(bind_from(b, item->nested, &turned, out) && bind_pivot(b, item->pivot, &turned, out));
    } else if (explodes(item)) {
        TRY(bind_exploded(b, item->source, item->join == JOIN_OUTER_APPLY, out));
    } else if (item->source) {
        TRY(bind_query(b, item->source, out));
        if (item->source->kind != QUERY_NAMED) *out = without_order(b, *out);
    } else {
        return bind_nested(b, item, scope, out);
    }
    Strs qualifier = qualifier_of(b, item);
    TRY(check_new_qualifier(b, scope, qualifier, item->pos) &&
        bind_aliases(b, item->column_aliases, item->pos, out));
    scope_add(b, scope, qualifier, (*out)->fields);
    return true;
}

// A semijoin drops one side's columns, and an outer join makes them nullable.
static void follow_join(Binder *b, Scope *scope, Fields fields) {
    size_t kept = 0;
    EACH (column, scope->columns) {
        int place = fields_find(fields, column->id);
        if (place < 0) continue;
        column->value = field_expr(b->arena, fields.items[place]);
        scope->columns.items[kept++] = *column;
    }
    scope->columns.count = kept;
}

static bool join_item(Binder *b, const FromItem *item, Scope *scope, Rel **rel) {
    Rel *right;
    if (item->join != JOIN_CROSS_APPLY && item->join != JOIN_OUTER_APPLY) {
        return bind_source(b, item, scope, &right) &&
               bind_join(b, item->join, scope, item->on, *rel, right, rel);
    }
    const Scope *around = b->scope;
    b->scope = scope;
    bool ok = bind_source(b, item, scope, &right);
    b->scope = around;
    bool is_inner = item->join == JOIN_CROSS_APPLY || explodes(item);
    if (ok) *rel = apply_join(b, is_inner ? JOIN_INNER : JOIN_LEFT, *rel, right);
    return ok;
}

bool bind_from(Binder *b, FromItems items, Scope *scope, Rel **out) {
    if (!scope->outer) scope->outer = b->scope;
    if (!items.count) {
        *out = rel_one_row(b->maker);
        return true;
    }
    TRY(bind_source(b, &items.items[0], scope, out));
    for (size_t i = 1; i < items.count; i++) {
        TRY(join_item(b, &items.items[i], scope, out) && check_steps(b, *out, items.items[i].pos));
        follow_join(b, scope, (*out)->fields);
    }
    return true;
}
