#include "bind/modules/body.h"

#include "tsql/parse/parser.h"

enum { MOST_DEPTH_OF_MODULES = 32, MOST_EXPANSIONS = 10000 };

Expansions *expansions_of(Binder *b) {
    return b->expansions ? b->expansions : (b->expansions = NEW(b->arena, Expansions));
}

bool module_parse(Arena *arena, const Definition *definition, Module *out, Diag *diag) {
    ObjectName name = {str_copy(arena, definition->name.database),
                       str_copy(arena, definition->name.schema),
                       str_copy(arena, definition->name.table)};
    Script *script = CLONE(
        arena,
        (Script){.name = str_format(arena, "%.*s.%.*s", STR_ARG(name.schema), STR_ARG(name.table)),
                 .text = str_copy(arena, definition->text)});
    Statements statements = {0};
    TRY(tsql_parse(arena, script, &statements, diag));
    if (statements.count != 1 || statements.items->kind != STATEMENT_CREATE_MODULE)
        return FAIL(diag, E_CORRUPT, NOWHERE, "the stored text of %.*s does not define it",
                    STR_ARG(script->name));
    *out = (Module){name, definition->stamp.id, statements.items};
    return true;
}

bool body_enter(Binder *b, ObjectName home, Pos pos, Surroundings *out) {
    Expansions *expansions = expansions_of(b);
    if (expansions->depth >= MOST_DEPTH_OF_MODULES) {
        return FAIL(b->diag, E_NESTED_TOO_DEEPLY, pos,
                    "views and functions are nested more than %d deep, or use themselves",
                    MOST_DEPTH_OF_MODULES);
    }
    if (++expansions->count > MOST_EXPANSIONS)
        return FAIL(b->diag, E_LIMIT, pos,
                    "this statement uses views and functions more than %d times", MOST_EXPANSIONS);
    expansions->depth++;
    *out = (Surroundings){*b, b->environment->place, b->environment->home_schema};
    b->scope = NULL;
    b->query = NULL;
    memset(&b->variables, 0, sizeof b->variables);
    b->environment->place.database = home.database;
    b->environment->home_schema = home.schema;
    return true;
}

bool body_leave(Binder *b, const Surroundings *outer, bool ok) {
    b->expansions->depth--;
    b->scope = outer->binder.scope;
    b->query = outer->binder.query;
    b->variables = outer->binder.variables;
    b->environment->place = outer->place;
    b->environment->home_schema = outer->home_schema;
    return ok;
}

// Unlike a procedure's, a function's default is used only where the call says DEFAULT.
bool convert_arguments(Binder *b, const Module *function, Exprs arguments, Pos pos) {
    Parameters parameters = function->statement->parameters;
    if (arguments.count != parameters.count) {
        return FAIL(b->diag,
                    arguments.count < parameters.count ? E_TOO_FEW_ARGUMENTS : E_TOO_MANY_ARGUMENTS,
                    pos, "%.*s takes %zu arguments, not %zu", STR_ARG(function->name.table),
                    parameters.count, arguments.count);
    }
    for (size_t i = 0; i < arguments.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        const Expr **argument = &arguments.items[i];
        Type type = type_nullable(parameter->type, true);
        if (!*argument && parameter->default_value)
            TRY(b->language->value(&b->typer, parameter->default_value, argument));
        if (!*argument) *argument = expr_constant(b->arena, value_null(type), pos);
        TRY(bind_assign(b, *argument, type, pos, argument));
    }
    return true;
}
