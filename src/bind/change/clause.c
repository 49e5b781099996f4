#include "bind/change/clause.h"

// `*out` is null for DEFAULT.
static bool bind_given(Binder *b, const Scope *scope, const Node *node, Rel **rel,
                       const Expr **out) {
    *out = NULL;
    return node->kind == NODE_DEFAULT ||
           (bind_row_value(b, scope, node, rel, out) && refuse_aggregate(b, *out, "SET or VALUES"));
}

static bool check_settable(Binder *b, const Column *column, bool is_set, Pos pos) {
    if (is_set)
        return FAIL(b->diag, E_COLUMN_LISTED_TWICE, pos, "the column '%.*s' is set twice",
                    STR_ARG(column->name));
    return !column->identity.step ||
           FAIL(b->diag, E_IDENTITY_UPDATE, pos, "cannot update the identity column '%.*s'",
                STR_ARG(column->name));
}

static bool bind_updated_row(Binder *b, const Target *target, const ChangeClause *clause,
                             const Scope *scope, RowChanges *changes, Exprs *out) {
    *out = exprs_from(b->arena, target->old_values.items, target->old_values.count);
    bool *is_set = NEW_ARRAY(b->arena, bool, out->count);
    for (size_t i = 0; i < clause->columns.count; i++) {
        Name name = clause->columns.items[i];
        const Node *node = clause->values.items[i];
        int place;
        TRY(bind_target_column(b, target, name, &place));
        const Column *column = &target->table->columns.items[place];
        const Expr *given, **stored = &out->items[place];
        TRY(check_settable(b, column, is_set[place], name.pos) &&
            bind_given(b, scope, node, &changes->rows, &given));
        TRY(given ? b->language->store(&b->typer, given, column, node->pos, stored)
                  : bind_column_default(b, column, node->pos, stored));
        is_set[place] = true;
        if (!ints_contain(changes->updated, place)) APPEND(b->arena, &changes->updated, place);
    }
    return true;
}

static bool shows_whole_table(const Target *target) {
    TRY(target->places.count == target->table->columns.count);
    for (size_t i = 0; i < target->places.count; i++) TRY(target->places.items[i] == (int)i);
    return true;
}

// By the table's own names. With no list, a view's values are for the columns that it shows.
static bool list_columns(Binder *b, const Target *target, const ChangeClause *clause, Names *out) {
    Names written = clause->columns;
    bool is_implied = !written.count && clause->values.count && !shows_whole_table(target);
    for (size_t i = 0; is_implied && i < target->places.count; i++)
        APPEND(b->arena, &written, (Name){target->scope.columns.items[i].name, clause->pos});
    EACH (name, written) {
        int place;
        TRY(bind_target_column(b, target, *name, &place));
        const Column *column = &target->table->columns.items[place];
        if (!is_implied || !column->identity.step)
            APPEND(b->arena, out, (Name){column->name, name->pos});
    }
    return true;
}

static bool bind_inserted_row(Binder *b, const Target *target, const ChangeClause *clause,
                              const Scope *scope, Rel **rel, Exprs *out) {
    Names listed = {0};
    Exprs given = {0};
    TRY(list_columns(b, target, clause, &listed));
    EACH (node, clause->values) TRY(bind_given(b, scope, *node, rel, PUSH(b->arena, &given)));
    EACH (column, target->table->columns) {
        if (!clause->values.count && !column->identity.step) APPEND(b->arena, &given, NULL);
    }
    return bind_new_row(b, target->table, listed, given, clause->pos, out);
}

bool bind_clause_row(Binder *b, const Target *target, const ChangeClause *clause,
                     const Scope *scope, RowChanges *changes, Exprs *out) {
    *out = (Exprs){0};
    switch (clause->action) {
    case ACTION_UPDATE: return bind_updated_row(b, target, clause, scope, changes, out);
    case ACTION_INSERT: return bind_inserted_row(b, target, clause, scope, &changes->rows, out);
    default: return true;
    }
}

bool bind_change_top(Binder *b, const Change *change, Rel **rel) {
    if (!change->top.fetch) return true;
    Fields fields = (*rel)->fields;
    TRY(bind_ordering(b, &change->top, rel));
    *rel = rel_project(b->maker, *rel, fields_exprs(b->arena, (*rel)->fields), fields);
    return true;
}
