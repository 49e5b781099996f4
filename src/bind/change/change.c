// Binds UPDATE and DELETE.
#include "bind/change/clause.h"
#include "bind/change/merge.h"

// A join may give a row of the target several times, which TOP must count once.
static Rel *once_for_each_row(Binder *b, const Target *target, Rel *rows) {
    static const Function first = {.name = "FIRST", .sql = "first($1)", .aggregate = true};
    Rel group = {.kind = REL_GROUP, .key_count = 1, .exprs = EXPRS(b->arena, target->row_id)};
    APPEND(b->arena, &group.fields,
           rows->fields.items[fields_find(rows->fields, target->row_id->column)]);
    EACH (field, rows->fields) {
        if (field->id == target->row_id->column) continue;
        Exprs value = EXPRS(b->arena, field_expr(b->arena, *field));
        APPEND(b->arena, &group.fields, *field);
        APPEND(b->arena, &group.exprs, expr_call(b->arena, &first, field->type, value, rows->pos));
    }
    return rel_new(b->maker, group, rows, NULL);
}

static bool bind_update_or_delete(Binder *b, const Statement *s) {
    const Change *change = s->change;
    FromItems items;
    const FromItem *item;
    Scope scope = {0};
    Target target;
    RowChanges changes = {0};
    Rel **rows = &changes.rows;
    TRY(bind_target_item(b, change, &items, &item) && bind_from(b, items, &scope, rows) &&
        bind_target(b, change, item, &scope, rows, &target));
    if (change->condition) TRY(bind_where(b, &scope, change->condition, rows));
    if (target.row_id->type.nullable)
        *rows = rel_filter(b->maker, *rows, is_present(b, target.row_id));
    if (change->top.fetch && change->from.count) *rows = once_for_each_row(b, &target, *rows);
    TRY(bind_change_top(b, change, rows) &&
        bind_clause_row(b, &target, change->clauses.items, &scope, &changes, &changes.values));
    changes.old_row = expr_retype(b->arena, target.row_id, TYPE(INT64));
    changes.old_values = target.old_values;
    changes.has_new_row = expr_bool(b->arena, changes.values.count);
    return add_changes(b, target.table, changes, s->pos);
}

bool bind_change(Binder *b, const Statement *s) {
    size_t outer_variables = b->variables.count;
    TRY(bind_common_tables(b, s->change->with));
    TRY(s->kind == STATEMENT_MERGE ? bind_merge(b, s) : bind_update_or_delete(b, s));
    b->variables.count = outer_variables;
    return true;
}
