// Views and inline table-valued functions: each use binds the stored query anew.
#include "bind/modules/body.h"
#include "bind/usql/code.h"
#include "tsql/parse/parser.h"
#include "tsql/tsql.h"

bool bind_module_query(Binder *b, const Module *module, Exprs arguments, Pos pos, Rel **out) {
    const Statement *s = module->statement;
    TRY(check_runnable(b, s));
    Surroundings outer;
    TRY(body_enter(b, &tsql_language, module->name, pos, &outer));
    for (size_t i = 0; i < arguments.count; i++)
        APPEND_NAMED(
            b->arena, &b->variables,
            (Variable){.name = s->parameters.items[i].name.text, .value = arguments.items[i]});
    return body_leave(
        b, &outer,
        bind_query(b, s->query, out) && bind_aliases(b, s->column_names, s->query->pos, out));
}

static bool parse_for_use(Binder *b, const Definition *definition, Pos pos, Module *out) {
    TRY(module_parse(b->arena, definition, out, b->diag));
    const Script *body = out->statement->pos.script;
    return note_inlined(b, (Inlined){body, pos, out->statement->object, body->name});
}

bool bind_view(Binder *b, const Definition *view, Pos pos, Rel **out) {
    if (is_usql_definition(view)) return bind_stored_usql_view(b, view, pos, out);
    Module module;
    return parse_for_use(b, view, pos, &module) &&
           bind_module_query(b, &module, (Exprs){0}, pos, out);
}

// A null argument is DEFAULT.
static bool bind_arguments(Binder *b, Nodes nodes, Exprs *out) {
    EACH (node, nodes) {
        const Expr **argument = PUSH(b->arena, out);
        if ((*node)->kind == NODE_DEFAULT) continue;
        TRY(bind_deferred_value(b, b->scope, *node, argument) &&
            refuse_aggregate(b, *argument, "FROM"));
    }
    return true;
}

bool bind_table_function(Binder *b, const Query *call, Rel **out) {
    if (b->language != &tsql_language) return bind_usql_function(b, call, out);
    Names name = call->name;
    Exprs arguments = {0};
    TRY(bind_arguments(b, call->arguments, &arguments));
    const Definition *definition;
    Name last = name.items[name.count - 1];
    TRY(bind_definition(b, name, &definition));
    if (!definition || definition->kind != DEFINITION_TABLE_FUNCTION)
        return FAIL(b->diag, E_UNKNOWN_OBJECT, last.pos, "no table-valued function named '%.*s'",
                    STR_ARG(last.text));
    Module module;
    return parse_for_use(b, definition, last.pos, &module) &&
           convert_arguments(b, &module, arguments, last.pos) &&
           bind_module_query(b, &module, arguments, last.pos, out);
}

bool bind_query_text(Binder *b, Str database, Str text, Pos pos, Rel **out) {
    Script *script = CLONE(b->arena, (Script){.name = STR("<system view>"), .text = text});
    Statements statements = {0};
    return tsql_parse(b->arena, script, &statements, b->diag) &&
           bind_module_query(b, &(Module){.name.database = database, .statement = statements.items},
                             (Exprs){0}, pos, out);
}
