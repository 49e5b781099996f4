#include "bind/modules/body.h"

#include "bind/usql/code.h"
#include "tsql/parse/parser.h"
#include "tsql/tsql.h"

enum {
    MOST_TSQL_DEPTH = 32,
    MOST_USQL_DEPTH = 50,  // Below the script's own call.
    MOST_EXPANSIONS = 10000,
    MOST_INLINED_MB = 4,
    MOST_STACK_BYTES = 2 << 20,
};

Expansions *expansions_of(Binder *b) {
    return b->expansions ? b->expansions : (b->expansions = NEW(b->arena, Expansions));
}

bool note_inlined(Binder *b, Inlined use) {
    APPEND(b->arena, &b->job->inlined, use);
    expansions_of(b)->bytes += use.body->text.len;
    return b->expansions->bytes <= (size_t)MOST_INLINED_MB << 20 ||
           FAIL(b->diag, E_LIMIT, use.call,
                "the views, functions and procedures in use expand to more than %d MB of text",
                MOST_INLINED_MB);
}

bool refuse_other_language(Diag *diag, const Definition *definition, Pos pos) {
    bool is_usql = is_usql_definition(definition);
    diag_set(diag, E_UNSUPPORTED, pos, "cannot use the %s %s %.*s from %s",
             is_usql ? "U-SQL" : "T-SQL", object_word(definition_object(definition)),
             STR_ARG(definition->name.table), is_usql ? "T-SQL" : "U-SQL");
    diag_hint(diag, "The languages share only tables and views.");
    return false;
}

bool module_parse(Arena *arena, const Definition *definition, Module *out, Diag *diag) {
    if (is_usql_definition(definition)) return refuse_other_language(diag, definition, NOWHERE);
    ObjectName name = object_name_copy(arena, definition->name);
    Script *script = CLONE(
        arena,
        (Script){.name = str_format(arena, "%.*s.%.*s", STR_ARG(name.schema), STR_ARG(name.table)),
                 .text = str_copy(arena, definition->text)});
    script_index_lines(arena, script);
    Statements statements = {0};
    TRY(tsql_parse(arena, script, &statements, diag));
    if (statements.count != 1 || statements.items->kind != STATEMENT_CREATE_MODULE)
        return FAIL(diag, E_CORRUPT, NOWHERE, "the stored text of %.*s does not define it",
                    STR_ARG(script->name));
    *out = (Module){name, definition->stamp.id, statements.items};
    return true;
}

// The parser bounds how deeply one body nests, but those of the calls in progress add up.
static bool check_stack(Binder *b, Pos pos) {
    Expansions *expansions = expansions_of(b);
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (!expansions->depth) expansions->stack_top = here;
    return expansions->stack_top - here <= MOST_STACK_BYTES ||
           FAIL(b->diag, E_LIMIT, pos, "the bodies of these calls nest too deeply in all");
}

static bool check_expansion(Binder *b, bool is_tsql, Pos pos) {
    Expansions *expansions = expansions_of(b);
    if (is_tsql && expansions->depth >= MOST_TSQL_DEPTH) {
        return FAIL(b->diag, E_NESTED_TOO_DEEPLY, pos,
                    "views and functions are nested more than %d deep, or use themselves",
                    MOST_TSQL_DEPTH);
    }
    if (expansions->depth > MOST_USQL_DEPTH) {
        diag_set(b->diag, E_NESTED_TOO_DEEPLY, pos, "calls are nested more than %d deep",
                 MOST_USQL_DEPTH);
        diag_hint(b->diag, "Code that uses itself must stop under an IF.");
        return false;
    }
    return ++expansions->count <= MOST_EXPANSIONS ||
           FAIL(b->diag, E_LIMIT, pos, "this %s more than %d times",
                is_tsql ? "statement uses views and functions"
                        : "script uses views, functions, procedures and types",
                MOST_EXPANSIONS);
}

static void take_surroundings(Binder *b, const Surroundings *from) {
    b->language = from->binder.language;
    b->statement = from->binder.statement;
    b->scope = from->binder.scope;
    b->query = from->binder.query;
    b->variables = from->binder.variables;
    b->typer.usings = from->binder.typer.usings;
    b->declared = from->binder.declared;
    b->exports = from->binder.exports;
    b->returned = from->binder.returned;
    b->environment->place = from->place;
    b->environment->home_schema = from->home_schema;
}

void body_swap(Binder *b, Surroundings *other) {
    Surroundings own = {*b, b->environment->place, b->environment->home_schema};
    take_surroundings(b, other);
    *other = own;
}

// T-SQL looks in a module's own schema and then in dbo; U-SQL only in the first.
bool body_enter(Binder *b, const Language *language, ObjectName home, Pos pos, Surroundings *out) {
    bool is_tsql = language == &tsql_language;
    TRY(check_expansion(b, is_tsql, pos) && check_stack(b, pos));
    b->expansions->depth++;
    *out = (Surroundings){.binder = {.language = language, .statement = b->statement},
                          .place = {home.database, is_tsql ? STR("dbo") : home.schema, {0}},
                          .home_schema = is_tsql ? home.schema : (Str){0}};
    body_swap(b, out);
    return true;
}

bool body_leave(Binder *b, const Surroundings *outer, bool ok) {
    b->expansions->depth--;
    take_surroundings(b, outer);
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
