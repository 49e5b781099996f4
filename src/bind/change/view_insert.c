#include "bind/change/view_insert.h"

#include "bind/change/target.h"

static bool bind_view_target(Binder *b, const Statement *insert, Target *out) {
    Pos pos = insert->name.items[0].pos;
    Query *view = CLONE(b->arena, (Query){QUERY_NAMED, pos, .name = insert->name});
    Change change = {.target = {.pos = pos, .source = view}};
    APPEND(b->arena, &change.clauses, (ChangeClause){.columns = insert->column_names});
    Scope scope = {0};
    Rel *rows;
    return bind_from(b, (FromItems){&change.target, 1, 1}, &scope, &rows) &&
           bind_target(b, &change, &change.target, &scope, &rows, out);
}

// With no list, the values are for all the view's columns but the IDENTITY one.
static Names implied_columns(Binder *b, const Target *target) {
    Names names = {0};
    for (size_t i = 0; i < target->places.count; i++) {
        int place = target->places.items[i];
        if (place < 0 || !target->table->columns.items[place].identity.step)
            APPEND(b->arena, &names, (Name){target->scope.columns.items[i].name, target->name.pos});
    }
    return names;
}

bool redirect_view_insert(Binder *b, const Statement **insert) {
    const Statement *s = *insert;
    const Definition *definition;
    if (!bind_definition(b, s->name, &definition)) return b->diag->code == E_UNKNOWN_OBJECT;
    if (!definition || definition->kind != DEFINITION_VIEW) return true;
    Target target;
    TRY(bind_view_target(b, s, &target));
    Statement redirected = *s;
    redirected.name = written_name(b, target.table->name, target.name.pos);
    redirected.column_names = (Names){0};
    Names listed =
        s->column_names.count || !s->query ? s->column_names : implied_columns(b, &target);
    EACH (name, listed) {
        int place;
        TRY(bind_target_column(b, &target, *name, &place));
        APPEND(b->arena, &redirected.column_names,
               (Name){target.table->columns.items[place].name, name->pos});
    }
    *insert = CLONE(b->arena, redirected);
    return true;
}
