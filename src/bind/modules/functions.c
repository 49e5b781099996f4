// Binds a user's scalar function: its statements become a program, and its variables columns.
#include "bind/modules/body.h"
#include "bind/modules/program.h"
#include "expr/compute.h"
#include "syntax/names.h"
#include "tsql/tsql.h"

typedef struct {
    Binder *binder;
    Program *program;
    Type result;
} Compiler;

static MUST_USE bool compile(Compiler *c, Statements statements, Instructions *out);

static void add_variable(Compiler *c, Name name, Type type) {
    Binder *b = c->binder;
    Field field = rel_field(b->maker, name.text, type_nullable(type, true));
    APPEND(b->arena, &c->program->ids, field.id);
    APPEND(b->arena, &c->program->types, field.type);
    APPEND_NAMED(b->arena, &b->variables,
                 (Variable){.name = name.text, .value = field_expr(b->arena, field)});
}

bool query_is_only_a_list(const Query *query) {
    const Select *select = &query->select;
    return query->kind == QUERY_SELECT && !query->with.count && !select->from.count &&
           !select->where && !select->having && !select->ordering.fetch;
}

// `(SELECT value)` is that value. Null if the node has any other query.
static Node *without_queries(Arena *arena, const Node *node) {
    if (node->query) {
        const Select *select = &node->query->select;
        bool is_value = node->kind == NODE_SUBQUERY && query_is_only_a_list(node->query) &&
                        select->items.count == 1;
        return is_value ? without_queries(arena, select->items.items->value) : NULL;
    }
    Node *copy = NEW(arena, Node);
    *copy = *node;
    copy->operands = (Nodes){0};
    EACH (operand, node->operands) {
        Node *plain = without_queries(arena, *operand);
        if (!plain) return NULL;
        APPEND(arena, &copy->operands, plain);
    }
    return copy;
}

static bool reads_tables(Binder *b, Pos pos) {
    return fail_unsupported(b->diag, pos, "queries in a scalar function");
}

// A condition, if `type` is null.
static bool compile_value(Compiler *c, const Node *node, const Type *type, const Expr **out) {
    Binder *b = c->binder;
    const Node *plain = without_queries(b->arena, node);
    if (!plain) return reads_tables(b, node->pos);
    TRY((type ? bind_value : bind_condition)(b, &(Scope){0}, plain, out) &&
        refuse_aggregate(b, *out, "a function's statement"));
    if (type) TRY(bind_assign(b, *out, *type, node->pos, out));
    c->program->function.varies |= (*out)->varies;
    return expr_is_computable(*out) ||
           fail_unsupported(b->diag, node->pos, "this expression in a scalar function");
}

static bool compile_assignment(Compiler *c, Name name, const Node *node, Instructions *out) {
    Binder *b = c->binder;
    Instruction assignment = {
        .kind = DO_ASSIGN, .variable = (size_t)(variable_find(b, name.text) - b->variables.items)};
    Type type = c->program->types.items[assignment.variable];
    TRY(compile_value(c, node, &type, &assignment.value));
    APPEND(b->arena, out, assignment);
    return true;
}

static bool compile_select(Compiler *c, const Statement *s, Instructions *out) {
    const Select *select = &s->query->select;
    if (!query_is_only_a_list(s->query)) return reads_tables(c->binder, s->pos);
    for (size_t i = 0; i < s->column_names.count; i++)
        TRY(compile_assignment(c, s->column_names.items[i], select->items.items[i].value, out));
    return true;
}

static bool compile_if(Compiler *c, const Statement *s, Instructions *out) {
    EACH (branch, s->branches) {
        if (!branch->condition) return compile(c, branch->body, out);
        Instruction *choice = PUSH(c->binder->arena, out);
        choice->kind = DO_IF;
        TRY(compile_value(c, branch->condition, NULL, &choice->value) &&
            compile(c, branch->body, &choice->body));
        out = &choice->otherwise;
    }
    return true;
}

static bool compile_statement(Compiler *c, const Statement *s, Instructions *out) {
    Binder *b = c->binder;
    TRY(check_runnable(b, s));
    Instruction made = {0};
    switch (s->kind) {
    case STATEMENT_BLOCK: return compile(c, s->body, out);
    case STATEMENT_DECLARE:
        add_variable(c, s->name.items[0], s->type);
        return !s->value || compile_assignment(c, s->name.items[0], s->value, out);
    case STATEMENT_SET_VARIABLE: return compile_assignment(c, s->name.items[0], s->value, out);
    case STATEMENT_SELECT_VARIABLES: return compile_select(c, s, out);
    case STATEMENT_IF: return compile_if(c, s, out);
    case STATEMENT_WHILE:
        made.kind = DO_WHILE;
        TRY(compile_value(c, s->value, NULL, &made.value) && compile(c, s->body, &made.body));
        break;
    case STATEMENT_BREAK: made.kind = DO_BREAK; break;
    case STATEMENT_CONTINUE: made.kind = DO_CONTINUE; break;
    case STATEMENT_RETURN:
        if (!s->value)
            return FAIL(b->diag, E_NO_RETURN, s->pos, "a function's RETURN needs a value");
        made.kind = DO_RETURN;
        TRY(compile_value(c, s->value, &c->result, &made.value));
        break;
    default:
        return FAIL(b->diag, E_SIDE_EFFECT, s->pos,
                    "a function can only declare, assign, branch, loop and return");
    }
    APPEND(b->arena, out, made);
    return true;
}

static bool compile(Compiler *c, Statements statements, Instructions *out) {
    EACH (s, statements) TRY(compile_statement(c, s, out));
    return true;
}

bool bind_function_body(Binder *b, const Module *module, Pos pos, const Function **out) {
    const Statement *s = module->statement;
    TRY(check_runnable(b, s));
    Program *program = NEW(b->arena, Program);
    program->function = (Function){.name = str_to_c(b->arena, module->name.table),
                                   .kernel = program_kernel,
                                   .sees_null = true,
                                   .portable = &portable_program};
    EACH (option, s->options)
        program->function.sees_null &=
            !str_equal_fold(option->name.text, STR("RETURNS NULL ON NULL INPUT"));
    program->runtime = b->environment->runtime;
    *out = &program->function;
    Compiler c = {b, program, type_nullable(s->type, true)};
    Surroundings outer;
    TRY(body_enter(b, &tsql_language, module->name, pos, &outer));
    EACH (parameter, s->parameters) add_variable(&c, parameter->name, parameter->type);
    TRY(body_leave(b, &outer, compile(&c, s->body, &program->body)));
    return (program->body.count &&
            program->body.items[program->body.count - 1].kind == DO_RETURN) ||
           FAIL(b->diag, E_NO_RETURN, s->pos, "a function's last statement must be RETURN");
}

// Bound once in a statement, so that equal calls are equal expressions.
static bool function_for(Binder *b, const Definition *definition, const Module *module, Pos pos,
                         const Function **out) {
    Expansions *expansions = expansions_of(b);
    EACH (bound, expansions->functions) {
        if (bound->definition != definition) continue;
        *out = bound->function;
        return *out || fail_unsupported(b->diag, pos, "a function that calls itself");
    }
    size_t place = expansions->functions.count;
    APPEND(b->arena, &expansions->functions, (BoundFunction){.definition = definition});
    TRY(bind_function_body(b, module, pos, out));
    expansions->functions.items[place].function = *out;
    return true;
}

bool bind_user_function(Binder *b, const Node *call, const Expr **out) {
    Names name = node_dotted_name(b->arena, call->operands.items[0]);
    Name last = name.items[name.count - 1];
    const Definition *definition;
    if (!bind_definition(b, name, &definition) && b->diag->code != E_UNKNOWN_OBJECT) return false;
    if (!definition || definition->kind != DEFINITION_FUNCTION)
        return FAIL(b->diag, E_UNKNOWN_USER_FUNCTION, last.pos,
                    "no scalar function named '%.*s.%.*s'",
                    STR_ARG(name.items[name.count - 2].text), STR_ARG(last.text));
    Module module;
    Exprs arguments;
    const Function *function;
    TRY(module_parse(b->arena, definition, &module, b->diag) &&
        bind_call_arguments(b, call, &arguments) &&
        convert_arguments(b, &module, arguments, last.pos) &&
        function_for(b, definition, &module, last.pos, &function));
    *out = expr_call(b->arena, function, type_nullable(module.statement->type, true), arguments,
                     last.pos);
    return true;
}
