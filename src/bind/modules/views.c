// Views and inline table-valued functions: each use binds the stored query anew.
#include "bind/modules/body.h"
#include "syntax/lexer.h"
#include "tsql/parse/parser.h"

bool bind_module_query(Binder *b, const Module *module, Exprs arguments, Pos pos, Rel **out) {
    const Statement *s = module->statement;
    if (s->refusal.text.len)
        return fail_unsupported(b->diag, s->refusal.pos, str_to_c(b->arena, s->refusal.text));
    Surroundings outer;
    TRY(body_enter(b, module->name, pos, &outer));
    for (size_t i = 0; i < arguments.count; i++)
        APPEND(b->arena, &b->variables,
               (Variable){.name = s->parameters.items[i].name.text, .value = arguments.items[i]});
    return body_leave(
        b, &outer,
        bind_query(b, s->query, out) && bind_aliases(b, s->column_names, s->query->pos, out));
}

bool bind_view(Binder *b, const Definition *view, Pos pos, Rel **out) {
    Module module;
    return module_parse(b->arena, view, &module, b->diag) &&
           bind_module_query(b, &module, (Exprs){0}, pos, out);
}

bool bind_table_function(Binder *b, Names name, Exprs arguments, Rel **out) {
    const Definition *definition;
    Name last = name.items[name.count - 1];
    TRY(bind_definition(b, name, &definition));
    if (!definition || definition->kind != DEFINITION_TABLE_FUNCTION)
        return FAIL(b->diag, E_UNKNOWN_OBJECT, last.pos, "no table-valued function named '%.*s'",
                    STR_ARG(last.text));
    Module module;
    return module_parse(b->arena, definition, &module, b->diag) &&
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
