// Batches, and the statements that decide what runs next.
#include <unistd.h>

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
    [STATEMENT_LOAD] = run_load,
    [STATEMENT_PUBLISH] = run_publish,
};

// The others leave @@ROWCOUNT at 0.
static bool sets_or_keeps_row_count(StatementKind kind) {
    return !runners[kind] || kind == STATEMENT_BLOCK || kind == STATEMENT_IF ||
           kind == STATEMENT_TRY || kind == STATEMENT_DECLARE || kind == STATEMENT_SET_VARIABLE ||
           kind == STATEMENT_SELECT_VARIABLES || kind == STATEMENT_EXECUTE ||
           kind == STATEMENT_EXECUTE_TEXT || kind == STATEMENT_LOAD || kind == STATEMENT_PUBLISH;
}

// The others leave @@ERROR at 0.
static bool sets_or_keeps_error(const Statement *s) {
    return s->kind == STATEMENT_BLOCK || s->kind == STATEMENT_RAISERROR ||
           (s->kind == STATEMENT_DECLARE && !s->value);
}

static bool run_statement(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (c->no_execute && s->kind != STATEMENT_SET_OPTION) return true;
    if (s->refusal.text.len)
        return fail_unsupported(f->diag, s->refusal.pos, str_to_c(f->arena, s->refusal.text));
    if (!c->session.nest_level) c->outermost = s->pos;
    TRY((runners[s->kind] ? runners[s->kind] : run_job)(f, s));
    if (!sets_or_keeps_row_count(s->kind)) c->session.row_count = 0;
    if (!sets_or_keeps_error(s)) c->session.error_number = 0;
    return true;
}

bool run_statements(Frame *f, Statements statements) {
    EACH (s, statements) {
        if (f->flow != FLOW_NEXT) break;
        if (run_statement(f, s)) continue;
        note_failure(f, s);
        return false;
    }
    return true;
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
    c->raised = (Caught){0};
    while (batches_next(batches, &batch, &times, diag)) {
        if (!batch) return true;
        Arena *arena = arena_open(c->arena);
        bool ok = run_batch(c, arena, batch, times, diag);
        arena_close(arena);
        TRY(ok);
    }
    return false;
}
