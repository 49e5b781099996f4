// Inlines views, functions, procedures and packages: each use binds the body anew, with the
// arguments as its only variables.
#include "bind/usql/internal.h"
#include "syntax/names.h"
#include "usql/usql.h"

bool code_enter(Binder *b, const Code *code, Pos pos, const Statement **out, Surroundings *outer) {
    const Script *script = CLONE(b->arena, code->source);
    Statements statements;
    TRY(note_inlined(b, (Inlined){script, pos, code->object, code->name}) &&
        usql_language.parse(b->arena, script, &statements, b->diag));
    *out = statements.items;
    if (statements.count != 1 || (*out)->kind != STATEMENT_DEFINE || (*out)->object != code->object)
        return FAIL(b->diag, E_CORRUPT, pos, "the stored text of %.*s does not define it",
                    STR_ARG(code->name));
    TRY(check_runnable(b, *out) && body_enter(b, &usql_language, code->home, pos, outer));
    b->declared = code;
    EACH (using, code->usings) APPEND(b->arena, &b->typer.usings, *using);
    return true;
}

// The language that uses the view may be stricter about its columns' names.
static bool inline_view(Binder *b, const Code *view, Pos pos, Rel **out) {
    const Statement *s;
    Surroundings outer;
    return code_enter(b, view, pos, &s, &outer) &&
           body_leave(b, &outer, bind_query(b, s->query, out)) &&
           bind_aliases(b, (Names){0}, pos, out);
}

bool bind_usql_view(Binder *b, Names name, Rel **out) {
    const Code *view;
    return find_code(b, name, OBJECT_VIEW, &view) && inline_view(b, view, name.items[0].pos, out);
}

bool bind_stored_usql_view(Binder *b, const Definition *view, Pos pos, Rel **out) {
    return inline_view(b, stored_code(b->arena, view), pos, out);
}

Names argument_name(Binder *b, const Node *node) {
    const Node *root = node;
    while (root->kind == NODE_MEMBER) root = root->operands.items[0];
    return root->kind == NODE_NAME || node->kind == NODE_VARIABLE ? node_dotted_name(b->arena, node)
                                                                  : (Names){0};
}

static bool bind_rowset_argument(Binder *b, const Node *node, Name parameter, Rel **out) {
    if (node->kind == NODE_SUBQUERY) return bind_query(b, node->query, out);
    Query query = {QUERY_NAMED, node->pos, .name = argument_name(b, node)};
    if (node->kind == NODE_CALL) {
        query.kind = QUERY_CALL;
        query.name = argument_name(b, node->operands.items[0]);
        query.arguments = (Nodes){node->operands.items + 1, node->operands.count - 1, 0};
    }
    return query.name.count ? bind_query(b, &query, out)
                            : FAIL(b->diag, E_TYPE_MISMATCH, node->pos,
                                   "the parameter %.*s takes a rowset", STR_ARG(parameter.text));
}

// One use of a function, procedure or package.
typedef struct {
    const Code *code;
    Pos pos;
    Nodes arguments;
    const Statement *definition;
    Surroundings caller;
    LIST(Variable) results;  // The rowsets that it returns, or the variables that it exports.
} Invocation;

// The argument is bound among the caller's names, and the parameter's type among the callee's.
static bool pass_argument(Binder *b, Invocation *call, const Parameter *parameter,
                          const Node *given, Variable *out) {
    bool is_rowset = parameter->columns.count || parameter->table_type.count;
    Pos pos = given ? given->pos : call->pos;
    Type type;
    TRY(bind_type(b, parameter->type, parameter->written, &type));
    if (!given || given->kind == NODE_DEFAULT) {
        if (!parameter->default_value)
            return FAIL(b->diag, E_MISSING_ARGUMENT, pos,
                        "%.*s needs an argument for %.*s, which has no default",
                        STR_ARG(call->code->name), STR_ARG(parameter->name.text));
        TRY(bind_scalar(b, parameter->default_value, type, &out->value));
    } else {
        body_swap(b, &call->caller);
        bool ok = is_rowset ? bind_rowset_argument(b, given, parameter->name, &out->rows)
                            : bind_scalar(b, given, type, &out->value);
        body_swap(b, &call->caller);
        TRY(ok);
    }
    return is_rowset ? conform_rows(b, parameter, pos, &out->rows)
                     : fold_variable(b, out->value, type, pos, &out->value);
}

static bool pass_arguments(Binder *b, Invocation *call) {
    Parameters parameters = call->definition->parameters;
    if (call->arguments.count > parameters.count) {
        return FAIL(b->diag, E_TOO_MANY_ARGUMENTS, call->pos, "%.*s takes %zu arguments, not %zu",
                    STR_ARG(call->code->name), parameters.count, call->arguments.count);
    }
    for (size_t i = 0; i < parameters.count; i++) {
        const Node *given = i < call->arguments.count ? call->arguments.items[i] : NULL;
        Variable variable = {.name = parameters.items[i].name.text};
        TRY(pass_argument(b, call, &parameters.items[i], given, &variable));
        APPEND_NAMED(b->arena, &b->variables, variable);
    }
    return true;
}

// A USE in the body does not change where the results' types are looked for.
static bool take_results(Binder *b, Invocation *call) {
    b->environment->place = call->code->home;
    EACH (name, b->exports) APPEND(b->arena, &call->results, *variable_find(b, *name));
    EACH (declared, call->definition->returns) {
        Name name = declared->name;
        const Variable *variable = variable_find(b, name.text);
        if (!variable || !variable->rows)
            return FAIL(b->diag, E_UNKNOWN_VARIABLE, name.pos,
                        "the function ends without assigning a rowset to %.*s", STR_ARG(name.text));
        Variable result = *variable;
        TRY(conform_rows(b, declared, name.pos, &result.rows));
        APPEND(b->arena, &call->results, result);
    }
    return true;
}

static bool invoke(Binder *b, ObjectKind object, Names name, Nodes arguments, Invocation *call) {
    *call = (Invocation){.pos = name.items[0].pos, .arguments = arguments};
    return find_code(b, name, object, &call->code) &&
           code_enter(b, call->code, call->pos, &call->definition, &call->caller) &&
           body_leave(b, &call->caller,
                      pass_arguments(b, call) && bind_statements(b, call->definition->body) &&
                          take_results(b, call));
}

static bool call_function(Binder *b, const Query *query, size_t wanted, Invocation *call) {
    TRY(invoke(b, OBJECT_FUNCTION, query->name, query->arguments, call));
    size_t count = call->results.count;
    if (count == wanted) return true;
    diag_set(b->diag, E_TYPE_MISMATCH, call->pos, "%.*s returns %zu rowset%s, not %zu",
             STR_ARG(call->code->name), count, count == 1 ? "" : "s", wanted);
    diag_hint(b->diag, "Give each a variable, as in (@a, @b) = f();");
    return false;
}

bool bind_usql_function(Binder *b, const Query *query, Rel **out) {
    Invocation call;
    TRY(call_function(b, query, 1, &call));
    *out = call.results.items[0].rows;
    return true;
}

bool bind_rowsets(Binder *b, const Statement *s) {
    Invocation call;
    TRY(call_function(b, s->query, s->column_names.count, &call));
    for (size_t i = 0; i < call.results.count; i++)
        TRY(assign_rowset(b, s->column_names.items[i], call.results.items[i].rows));
    return true;
}

bool bind_procedure_call(Binder *b, const Statement *s) {
    return invoke(b, OBJECT_PROCEDURE, s->name, s->values, &(Invocation){0});
}

// Without an alias nothing can name the package's variables.
bool bind_import(Binder *b, const Statement *s) {
    Invocation call;
    TRY(invoke(b, OBJECT_PACKAGE, s->name, s->values, &call));
    if (!s->alias.text.len) return true;
    EACH (exported, call.results) {
        exported->name =
            str_format(b->arena, "%.*s.%.*s", STR_ARG(s->alias.text), STR_ARG(exported->name));
        TRY(check_name_is_free(b, (Name){exported->name, s->alias.pos}));
        APPEND_NAMED(b->arena, &b->variables, *exported);
    }
    return true;
}

bool bind_return(Binder *b, const Statement *s) {
    (void)s;
    return b->returned = true;
}
