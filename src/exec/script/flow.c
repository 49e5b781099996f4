// Batches, and the statements that decide what runs next.
#include <unistd.h>

#include "bind/system/system.h"
#include "convert/calendar.h"
#include "exec/script/script.h"
#include "tsql/parse/parser.h"

// One DECLARE of several variables is a block whose parts all have the block's own place.
static bool run_block(Frame *f, const Statement *s) {
    bool is_one_declare = s->body.count && s->body.items->kind == STATEMENT_DECLARE &&
                          s->body.items->pos.offset == s->pos.offset;
    return is_one_declare ? run_declarations(f, s) : run_statements(f, s->body);
}

static bool run_if(Frame *f, const Statement *s) {
    EACH (branch, s->branches) {
        bool holds = true;
        if (branch->condition) TRY(compute_condition(f, branch->condition, &holds));
        if (holds) return run_statements(f, branch->body);
    }
    return true;
}

static bool run_while(Frame *f, const Statement *s) {
    for (bool holds; f->flow == FLOW_NEXT;) {
        TRY(runtime_check(f->connection->runtime, f->diag) &&
            compute_condition(f, s->value, &holds));
        if (!holds) break;
        TRY(run_statements(f, s->body));
        if (f->flow == FLOW_CONTINUE) f->flow = FLOW_NEXT;
    }
    if (f->flow == FLOW_BREAK) f->flow = FLOW_NEXT;
    return true;
}

static bool run_jump(Frame *f, const Statement *s) {
    if (s->value) TRY(compute_value(f, f->arena, s->value, NULLABLE(INT32), &f->status));
    f->flow = s->kind == STATEMENT_BREAK      ? FLOW_BREAK
              : s->kind == STATEMENT_CONTINUE ? FLOW_CONTINUE
                                              : FLOW_RETURN;
    return true;
}

// The delay is a time of day.
static bool run_waitfor(Frame *f, const Statement *s) {
    enum { CHECK_EVERY_US = 20000 };
    Value delay;
    TRY(compute_value(f, f->arena, s->value, NULLABLE(TIMESTAMP), &delay));
    int64_t delay_us = delay.null ? 0 : (int64_t)(delay.integer % DAY_US + DAY_US) % DAY_US;
    double end = clock_seconds() + (double)delay_us / 1e6;
    while (clock_seconds() < end) {
        TRY(runtime_check(f->connection->runtime, f->diag));
        usleep(CHECK_EVERY_US);
    }
    return true;
}

static RunStatement *const runners[STATEMENT_KINDS] = {
    [STATEMENT_BLOCK] = run_block,
    [STATEMENT_IF] = run_if,
    [STATEMENT_WHILE] = run_while,
    [STATEMENT_BREAK] = run_jump,
    [STATEMENT_CONTINUE] = run_jump,
    [STATEMENT_RETURN] = run_jump,
    [STATEMENT_WAITFOR] = run_waitfor,
    [STATEMENT_DECLARE] = run_declare,
    [STATEMENT_SET_VARIABLE] = run_set_variable,
    [STATEMENT_SELECT_VARIABLES] = run_select_variables,
    [STATEMENT_SET_OPTION] = run_set_option,
    [STATEMENT_IDENTITY_INSERT] = run_identity_insert,
    [STATEMENT_TRY] = run_try,
    [STATEMENT_THROW] = run_throw,
    [STATEMENT_RAISERROR] = run_raiserror,
    [STATEMENT_PRINT] = run_print,
    [STATEMENT_EXECUTE] = run_execute,
    [STATEMENT_EXECUTE_TEXT] = run_execute_text,
    [STATEMENT_BEGIN_TRANSACTION] = run_begin_transaction,
    [STATEMENT_COMMIT] = run_commit,
    [STATEMENT_ROLLBACK] = run_rollback,
    [STATEMENT_EXPLAIN] = run_explain,
    [STATEMENT_INSERT_BULK] = run_insert_bulk,
    [STATEMENT_LOAD] = run_load,
    [STATEMENT_PUBLISH] = run_publish,
};

static bool reaches_lake(StatementKind kind) {
    return !runners[kind] || kind == STATEMENT_LOAD || kind == STATEMENT_PUBLISH ||
           kind == STATEMENT_INSERT_BULK || kind == STATEMENT_EXPLAIN;
}

static bool is_call(StatementKind kind) {
    return kind == STATEMENT_EXECUTE || kind == STATEMENT_EXECUTE_TEXT;
}

// The others leave @@ROWCOUNT at 0.
static bool sets_or_keeps_row_count(StatementKind kind) {
    return (reaches_lake(kind) && kind != STATEMENT_EXPLAIN) || is_call(kind) ||
           kind == STATEMENT_BLOCK || kind == STATEMENT_IF || kind == STATEMENT_TRY ||
           kind == STATEMENT_DECLARE || kind == STATEMENT_SET_VARIABLE ||
           kind == STATEMENT_SELECT_VARIABLES;
}

// The others leave @@ERROR at 0.
static bool sets_or_keeps_error(const Statement *s) {
    return s->kind == STATEMENT_BLOCK || s->kind == STATEMENT_RAISERROR ||
           (s->kind == STATEMENT_DECLARE && !s->value);
}

static bool changes_rows(const Statement *s) {
    return s->kind == STATEMENT_INSERT || s->kind == STATEMENT_UPDATE ||
           s->kind == STATEMENT_DELETE || s->kind == STATEMENT_MERGE || s->kind == STATEMENT_COPY ||
           (s->kind == STATEMENT_CREATE_TABLE && s->query) ||
           (s->kind == STATEMENT_CREATE_EXTERNAL && s->query);
}

bool admit_statement(Frame *f, const Statement *s) {
    const Session *session = &f->connection->session;
    TRY(check_statement_access(session, s, f->diag));
    if (session->options.most_rows && changes_rows(s)) {
        diag_set(f->diag, E_UNSUPPORTED, s->pos,
                 "SET ROWCOUNT limits only a SELECT's rows in tarn");
        diag_hint(f->diag, "SET ROWCOUNT 0, and use TOP.");
        return false;
    }
    begin_implicitly(f, s);
    return may_hold_rows(f->connection, s) || write_held_rows(f->connection, f->diag);
}

// Rows that are inserted where there is no IDENTITY make the last one null.
static void keep_identity(Session *session, const Statement *s) {
    if (session->row_count && (s->kind == STATEMENT_INSERT || session->new_identity.known))
        session->identity = session->scope_identity = session->new_identity;
}

static bool run_statement(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    unsigned switches = c->session.options.switches;
    if (switches & (SWITCH_NOEXEC | SWITCH_PARSEONLY) && s->kind != STATEMENT_SET_OPTION)
        return true;
    TRY(runtime_check(c->runtime, f->diag));
    if (s->refusal.text.len)
        return fail_unsupported(f->diag, s->refusal.pos, str_to_c(f->arena, s->refusal.text));
    if (!c->session.nest_level) c->outermost = s->pos;
    if (switches & SWITCH_FMTONLY && !runs_when_described(s)) return describe_statement(f, s);
    TRY(!reaches_lake(s->kind) || admit_statement(f, s));
    RunStatement *run = runners[s->kind] ?: may_hold_rows(c, s) ? run_held_insert : run_job;
    c->session.new_identity.known = false;
    TRY(c->explanation ? explain_statement(f, s, run) : run(f, s));
    if (changes_rows(s)) keep_identity(&c->session, s);
    if (!sets_or_keeps_row_count(s->kind)) c->session.row_count = 0;
    if (!sets_or_keeps_error(s)) c->session.error_number = 0;
    return true;
}

static StatementEnd end_of(const Frame *f, const Statement *s) {
    int64_t rows = f->connection->session.row_count;
    if (is_call(s->kind)) return (StatementEnd){STATEMENT_EXECUTE, -1, .status = f->called_status};
    if (f->bulk_rows) return (StatementEnd){STATEMENT_INSERT, .rows = rows};
    if (s->kind == STATEMENT_EXPLAIN || s->kind == STATEMENT_LOAD || s->kind == STATEMENT_DBCC)
        return (StatementEnd){STATEMENT_SELECT, .rows = -1};
    bool counts = s->kind == STATEMENT_SELECT || s->kind == STATEMENT_PUBLISH || changes_rows(s);
    return (StatementEnd){s->kind, .rows = counts ? rows : -1};
}

static bool has_end(const Frame *f, const Statement *s) {
    unsigned switches = f->connection->session.options.switches;
    if (switches & (SWITCH_NOEXEC | SWITCH_PARSEONLY)) return false;
    if (switches & SWITCH_FMTONLY) return s->kind == STATEMENT_SELECT || is_call(s->kind);
    return reaches_lake(s->kind) || is_call(s->kind) ||
           (s->kind >= STATEMENT_BEGIN_TRANSACTION && s->kind <= STATEMENT_ROLLBACK);
}

// A failure ends the statement where it arose, and each EXEC that it passes on its way up.
static bool survive(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    note_failure(f, s);
    bool is_new = !c->reported, is_caught = will_be_caught(f), goes_on = settle_failure(f);
    if (has_end(f, s) || (is_new && c->reported)) {
        StatementEnd end = end_of(f, s);
        end.rows = -1;
        end.failed = !is_caught;
        tell_end(c, end);
    }
    return goes_on;
}

static bool run_each(Frame *f, Statements statements) {
    EACH (s, statements) {
        if (f->flow != FLOW_NEXT) break;
        if (!run_statement(f, s)) {
            TRY(survive(f, s));
        } else if (has_end(f, s)) {
            tell_end(f->connection, end_of(f, s));
        }
    }
    return true;
}

bool run_statements(Frame *f, Statements statements) {
    f->connection->block_depth++;
    bool ok = run_each(f, statements);
    f->connection->block_depth--;
    return ok;
}

// A variable lives to the end of its batch, even if its DECLARE never runs.
static void add_declared(Frame *f, Statements statements) {
    EACH (s, statements) {
        if (s->kind == STATEMENT_DECLARE) add_local(f, s->name.items[0].text, s->type);
        if (s->kind == STATEMENT_CREATE_MODULE) continue;
        add_declared(f, s->body);
        add_declared(f, s->handler);
        EACH (branch, s->branches) add_declared(f, branch->body);
    }
}

bool run_frame(Frame *f, Statements body) {
    Session *session = &f->connection->session;
    Locals outer = session->locals;
    add_declared(f, body);
    session->locals = f->locals;
    bool ok = run_statements(f, body);
    session->locals = outer;
    return ok;
}

static bool run_batch(Connection *c, Arena *arena, const Script *batch, int64_t times, Diag *diag) {
    Statements body = {0};
    bool ok = tsql_parse(arena, batch, &body, diag);
    for (; ok && times > 0; times--) {
        Frame frame = {.connection = c, .arena = arena_open(arena), .diag = diag};
        ok = runtime_check(c->runtime, diag) && run_frame(&frame, body);
        arena_close(frame.arena);
    }
    return ok;
}

bool run_batches(Connection *c, const Script *script, Diag *diag) {
    Batches *batches = batches_open(c->arena, script, &c->scripting_variables, c->options.include);
    const Script *batch;
    int64_t times;
    while (batches_next(batches, &batch, &times, diag)) {
        if (!batch) return true;
        Arena *arena = arena_open(c->arena);
        bool ok = run_batch(c, arena, batch, times, diag);
        arena_close(arena);
        TRY(ok);
    }
    return false;
}
