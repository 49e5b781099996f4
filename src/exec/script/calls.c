// EXEC: of a stored procedure, and of dynamic SQL.
#include "exec/script/script.h"
#include "tsql/parse/parser.h"

enum { MOST_NESTING = 32 };

// What a call runs.
typedef struct {
    const Script *script;
    ObjectName name;  // Empty for dynamic SQL.
    int32_t id;
    Parameters parameters;
    Statements body;
} Callee;

static bool find_parameter(Frame *f, Parameters parameters, Name name, size_t *out) {
    Nearest nearest = {.wanted = name.text};
    for (*out = 0; *out < parameters.count; ++*out) {
        if (str_equal_fold(parameters.items[*out].name.text, name.text)) return true;
        nearest_offer(&nearest, parameters.items[*out].name.text);
    }
    diag_set(f->diag, E_UNKNOWN_PARAMETER, name.pos, "there is no parameter named %.*s",
             STR_ARG(name.text));
    diag_suggest(f->diag, &nearest);
    return false;
}

static bool check_output(Frame *f, const Argument *argument, const Parameter *parameter) {
    return parameter->output ||
           FAIL(f->diag, E_NOT_OUTPUT, argument->value->pos,
                "the parameter %.*s is not declared OUTPUT", STR_ARG(parameter->name.text));
}

bool match_arguments(Frame *f, Arena *arena, const Statement *call, Parameters parameters,
                     const Argument ***out) {
    const Argument **given = *out = NEW_ARRAY(arena, const Argument *, parameters.count);
    bool by_name = false;
    EACH (argument, call->arguments) {
        size_t place = (size_t)(argument - call->arguments.items);
        Pos pos = argument->value->pos;
        if (by_name && !argument->name.text.len)
            return FAIL(f->diag, E_POSITION_AFTER_NAME, pos,
                        "after one argument by name, the rest need names too");
        by_name = argument->name.text.len;
        if (by_name) TRY(find_parameter(f, parameters, argument->name, &place));
        if (place >= parameters.count)
            return FAIL(f->diag, E_TOO_MANY_ARGUMENTS, pos,
                        "too many arguments: there are %zu parameters", parameters.count);
        if (given[place])
            return FAIL(f->diag, E_ARGUMENT_TWICE, pos, "the parameter %.*s is given twice",
                        STR_ARG(argument->name.text));
        if (argument->output) TRY(check_output(f, argument, &parameters.items[place]));
        if (argument->value->kind != NODE_DEFAULT) given[place] = argument;
    }
    return true;
}

// SQL Server has one number for any text that a parameter's type cannot take.
static bool fail_argument(Diag *diag) {
    enum { BAD_INTEGER = 245, BAD_TIME = 241, BAD_ARGUMENT = 8114 };
    if (diag->number == BAD_INTEGER || diag->number == BAD_TIME) diag->number = BAD_ARGUMENT;
    return false;
}

static bool pass_arguments(Frame *f, Frame *inner, const Statement *call, const Callee *callee,
                           const Argument **given) {
    EACH (parameter, callee->parameters) {
        const Argument *argument = *given++;
        const Node *node = argument ? argument->value : parameter->default_value;
        if (!node) {
            return FAIL_AS(callee->name.table.len ? 201 : 8178, f->diag, E_MISSING_ARGUMENT,
                           call->pos, "%.*s needs the parameter %.*s",
                           STR_ARG(callee->script->name), STR_ARG(parameter->name.text));
        }
        Local *local = add_local(inner, parameter->name.text, parameter->type);
        Value value;
        TRY(compute_value(f, inner->arena, node, local->value.type, &value) ||
            fail_argument(f->diag));
        local_set(local, value);
    }
    return true;
}

static void extend_trail(Diag *diag, const Statement *call, const Callee *callee) {
    Location at = pos_locate(call->pos);
    diag_trail(diag, "in %s%.*s, called at %.*s:%d\n", callee->id ? "procedure " : "dynamic SQL",
               STR_ARG(callee->id ? callee->script->name : STR("")), STR_ARG(at.file), at.line);
}

bool run_scope(Frame *inner, ObjectName procedure, int32_t id, Statements body) {
    Connection *c = inner->connection;
    ObjectName place = c->place;
    Str home_schema = c->home_schema;
    Session outer = c->session;
    c->session.nest_level++;
    c->session.procedure_id = id;
    c->session.scope_identity.known = false;
    c->home_schema = procedure.schema;
    if (id) c->place.database = keep_database_name(c, procedure.database);
    bool ok = run_frame(inner, body);
    c->place = place;
    c->home_schema = home_schema;
    c->session.nest_level = outer.nest_level;
    c->session.procedure_id = outer.procedure_id;
    c->session.options = outer.options;
    c->session.dates = outer.dates;
    c->session.identity_insert = outer.identity_insert;
    c->session.scope_identity = outer.scope_identity;
    return ok;
}

static bool call_in(Frame *f, Arena *arena, const Statement *call, const Callee *callee) {
    if (f->connection->session.nest_level >= MOST_NESTING)
        return FAIL(f->diag, E_NESTED_TOO_DEEPLY, call->pos, "calls are nested more than %d deep",
                    MOST_NESTING);
    // The parser bounds each body, but the stack holds them all.
    if (f->connection->block_depth > MOST_DEPTH)
        return FAIL(f->diag, E_LIMIT, call->pos,
                    "this call stands in more than %d blocks, with those of its callers",
                    MOST_DEPTH);
    Frame inner = {.connection = f->connection,
                   .arena = arena,
                   .diag = f->diag,
                   .procedure = callee->name.table};
    const Argument **given;
    TRY(match_arguments(f, arena, call, callee->parameters, &given) &&
        pass_arguments(f, &inner, call, callee, given));
    if (!run_scope(&inner, callee->name, callee->id, callee->body)) {
        extend_trail(f->diag, call, callee);
        return false;
    }
    for (size_t i = 0; i < callee->parameters.count; i++) {
        if (given[i] && given[i]->output)
            TRY(assign_value(f, given[i]->value->name, inner.locals.items[i].value));
    }
    f->called_status = inner.status.null ? 0 : (int32_t)inner.status.integer;
    return true;
}

// A failure may point into the text of what was called.
static bool close_call(Frame *f, Arena *arena, bool ok) {
    if (!ok) keep_failure(f->connection, f->diag);
    arena_close(arena);
    return ok;
}

bool run_dynamic(Frame *f, const Statement *call, Str text, Str declarations) {
    Arena *arena = arena_open(f->arena);
    Script script = {.name = STR("<dynamic SQL>"), .text = text},
           parameters = {.name = STR("<parameters>"), .text = declarations};
    script_index_lines(arena, &script);
    Callee callee = {.script = &script};
    bool ok = tsql_parse_with_parameters(arena, &script, &parameters, &callee.parameters,
                                         &callee.body, f->diag);
    if (!ok) extend_trail(f->diag, call, &callee);
    return close_call(f, arena, ok && call_in(f, arena, call, &callee));
}

bool run_execute_text(Frame *f, const Statement *s) {
    Arena *arena = arena_open(f->arena);
    Builder text = {.arena = arena};
    bool ok = true;
    f->called_status = 0;
    EACH (node, s->values) {
        Str part = {0};
        ok = ok && compute_text(f, arena, *node, &part);
        builder_add(&text, part);
    }
    return close_call(f, arena, ok && run_dynamic(f, s, builder_str(&text), STR("")));
}

static bool load_procedure(Frame *f, Arena *arena, Names name, Callee *out) {
    Connection *c = f->connection;
    Work work;
    Module module = {0};
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              bind_procedure(arena, &work.environment, name, &module, f->diag);
    TRY(work_end(&work, ok, f->diag) && ok);
    *out = (Callee){module.statement->pos.script, module.name, module.id,
                    module.statement->parameters, module.statement->body};
    return true;
}

static bool execute(Frame *f, Arena *arena, Statement call) {
    if (call.value) {
        Script *name = CLONE(arena, (Script){.name = STR("<procedure name>")});
        TRY(compute_text(f, arena, call.value, &name->text) &&
            tsql_parse_name(arena, name, &call.name, f->diag));
    }
    bool is_system;
    TRY(run_system_procedure(f, arena, &call, &is_system));
    Callee callee;
    return is_system ||
           (load_procedure(f, arena, call.name, &callee) && call_in(f, arena, &call, &callee));
}

bool run_execute(Frame *f, const Statement *s) {
    Arena *arena = arena_open(f->arena);
    f->called_status = 0;
    return close_call(f, arena, execute(f, arena, *s)) &&
           (!s->alias.text.len ||
            assign_value(f, s->alias, value_integer(TYPE(INT32), f->called_status)));
}
