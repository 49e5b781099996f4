// A client's requests.
#include "exec/script/script.h"
#include "tsql/parse/parser.h"

ClientState client_state(const Connection *c) {
    const Session *s = &c->session;
    return (ClientState){.id = s->self->id,
                         .database = c->place.database,
                         .transaction_depth = s->transaction_depth,
                         .doomed = s->doomed,
                         .format_only = s->options.switches & SWITCH_FMTONLY,
                         .text_size = s->options.text_size};
}

static Frame begin(Connection *c) {
    request_begin(c);
    c->goes_on = true;
    c->failed = false;
    Arena *arena = arena_open(c->arena);
    return (Frame){.connection = c, .arena = arena, .diag = NEW(arena, Diag)};
}

static bool end(Frame *f) {
    Connection *c = f->connection;
    arena_close(f->arena);
    c->goes_on = false;
    c->outermost = NOWHERE;
    forgive_errors(c);
    if (c->options.pool && !c->transaction) connection_end_command(c);
    request_end(c);
    if (c->wants_reset) client_reset(c, false);
    return !c->failed;
}

static Script *script_of(Frame *f, const char *name, Str text) {
    Script *script = CLONE(f->arena, (Script){.name = str_from(name), .text = text});
    script_index_lines(f->arena, script);
    record_begin_script(f->connection->record, script, true);
    return script;
}

// Nothing has run, so the transaction is as good as it was.
static void refuse_request(Frame *f) {
    note_error(f, f->diag->pos);
    report_error(f);
    f->connection->session.error_number = f->connection->raised.number;
    tell_end(f->connection, (StatementEnd){STATEMENT_REFUSED, -1, .failed = true});
}

bool client_run(Connection *c, Str batch) {
    Frame f = begin(c);
    Statements body = {0};
    c->bulk_insert.len = 0;
    if (tsql_parse(f.arena, script_of(&f, "<batch>", batch), &body, f.diag)) {
        c->failed |= !run_frame(&f, body);
    } else {
        refuse_request(&f);
    }
    return end(&f);
}

void client_begin(Connection *c) {
    Frame f = begin(c);
    begin_transaction(c, true);
    end(&f);
}

// An output is passed in a variable, as a script would.
static Argument argument_for(Frame *f, const CallArgument *given, Pos pos) {
    Node node = {
        .kind = given->is_default ? NODE_DEFAULT : NODE_LITERAL, .pos = pos, .value = given->value};
    bool is_output = given->output && !given->is_default;
    if (is_output) {
        node.kind = NODE_VARIABLE;
        node.name = (Name){str_format(f->arena, "@%zu", f->locals.count), pos};
        Type type = given->value.type.kind == TYPE_NULL ? TYPE(STRING) : given->value.type;
        local_set(add_local(f, node.name.text, type), given->value);
    }
    return (Argument){{given->name, pos}, CLONE(f->arena, node), is_output};
}

static void return_outputs(const Frame *f, Arena *arena, ProcedureCall *call) {
    const Local *local = f->locals.items;
    EACH (argument, call->arguments) {
        if (argument->output && !argument->is_default)
            argument->value = value_copy(arena, local++->value);
    }
    call->status = f->called_status;
}

// What a record shows of a call: the statement that it carries, or else the procedure's name.
static Str recorded_text(const ProcedureCall *call) {
    size_t place = str_equal_fold(call->procedure, STR("sp_executesql")) ? 0
                   : str_equal_fold(call->procedure, STR("sp_prepexec")) ? 2
                                                                         : SIZE_MAX;
    const Value *text = place < call->arguments.count ? &call->arguments.items[place].value : NULL;
    return text && !text->null && text->type.kind == TYPE_STRING ? text->text : call->procedure;
}

bool client_call(Connection *c, Arena *arena, ProcedureCall *call) {
    Frame f = begin(c);
    Script *name = CLONE(f.arena, (Script){.name = STR("<call>"), .text = call->procedure});
    record_begin_call(c->record, &(Script){.name = name->name, .text = recorded_text(call)});
    Statement s = {STATEMENT_EXECUTE, {name, 0}, .text = call->procedure};
    c->outermost = s.pos;
    EACH (given, call->arguments) APPEND(f.arena, &s.arguments, argument_for(&f, given, s.pos));
    c->session.locals = f.locals;
    call->returned = tsql_parse_name(f.arena, name, &s.name, f.diag) && run_execute(&f, &s);
    c->session.locals = (Locals){0};
    if (call->returned) {
        return_outputs(&f, arena, call);
    } else {
        note_failure(&f, &s);
        (void)!settle_failure(&f);
    }
    return end(&f);
}

bool client_load(Connection *c, Source *rows) {
    Frame f = begin(c);
    Script *script = script_of(&f, "<batch>", str_copy(f.arena, builder_str(&c->bulk_insert)));
    Statements body = {0};
    c->bulk_insert.len = 0;
    f.bulk_rows = rows;
    if ((script->text.len || FAIL_AS(4804, f.diag, E_INVALID, NOWHERE,
                                     "bulk rows came with no INSERT BULK before them")) &&
        tsql_parse(f.arena, script, &body, f.diag)) {
        c->failed |= !run_frame(&f, body);
    } else {
        refuse_request(&f);
    }
    return end(&f);
}

// If the lake cannot be opened again the session stays, and the next statement reports why.
void client_reset(Connection *c, bool keep_transaction) {
    Str database = c->place.database;
    c->wants_reset = false;
    if (!keep_transaction) roll_back(c);
    request_end(c);
    int depth = c->session.transaction_depth;
    (void)!session_reset(c, &(Diag){0});
    c->session.transaction_depth = depth;
    if (!str_equal(database, c->place.database)) tell_change(c, CHANGED_DATABASE);
}
