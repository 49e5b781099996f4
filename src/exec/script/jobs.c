// Runs the statements that reach the lake, and the transactions that join them.
#include "base/utf8.h"
#include "exec/attempts.h"
#include "exec/explain.h"
#include "exec/script/script.h"

bool fail_doomed(Frame *f, Pos pos) {
    diag_set(f->diag, E_DOOMED, pos,
             "an error has doomed this transaction, so it can change nothing");
    diag_hint(f->diag, "ROLLBACK first.");
    return false;
}

static bool only_reads(const Statement *s) {
    return s->kind == STATEMENT_SELECT || s->kind == STATEMENT_USE_DATABASE ||
           s->kind == STATEMENT_DBCC || s->kind == STATEMENT_IGNORED;
}

void note_request(Connection *c, const Statement *s, int64_t start_us, int64_t rows, bool ok) {
    enum { MOST_COMMAND_BYTES = 4000 };
    Str command = str_slice(s->text, 0, utf8_start(s->text, MOST_COMMAND_BYTES));
    APPEND(c->arena, &c->session.requests,
           (PastRequest){str_copy(c->arena, command), str_copy(c->arena, s->label),
                         c->place.database, start_us, connection_now_us(c), ok ? rows : -1, !ok});
}

static bool attempt_statement(Work *work, void *context, bool *repeatable, Diag *diag) {
    Connection *c = work->connection;
    Statements one = {context, 1, 1};
    TRY(forget_load(work, one.items, diag) && attempt_statements(work, &one, repeatable, diag));
    if (one.items->kind == STATEMENT_USE_DATABASE)
        c->place.database = str_copy(c->arena, work->environment.place.database);
    return true;
}

bool run_job(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (c->session.doomed && !only_reads(s)) return fail_doomed(f, s->pos);
    Work work;
    bool ok =
        work_attempt(c, DIALECT_TSQL, c->outermost, attempt_statement, (void *)s, &work, f->diag);
    note_request(c, s, work.environment.now_us, work.rows, ok);
    c->session.row_count = ok ? MAX(work.rows, 0) : 0;
    return ok;
}

bool run_explain(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    Work work;
    Job job;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              (s->body.items[0].kind == STATEMENT_LOAD
                   ? explain_load(&work, s->body.items, f->diag)
                   : bind_job(work.arena, &work.environment, s->body, &job, f->diag) &&
                         explain_job(&work, &job, f->diag));
    if (ok) transaction_undo_statement(work.environment.transaction);
    return work_end(&work, ok, f->diag);
}

bool run_begin_transaction(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (!c->transaction) {
        c->transaction_arena = arena_open(c->arena);
        TRY(diag_at(
            f->diag, s->pos,
            connection_begin(c, c->transaction_arena, DIALECT_TSQL, &c->transaction, f->diag)));
    }
    c->session.transaction_depth++;
    return true;
}

static void close_transaction(Connection *c) {
    arena_close(c->transaction_arena);
    c->transaction = NULL;
    c->session.transaction_depth = 0;
    c->session.doomed = false;
}

// A commit that fails leaves no transaction.
bool run_commit(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (!c->transaction)
        return FAIL(f->diag, E_STRAY_COMMIT, s->pos, "COMMIT has no BEGIN TRANSACTION");
    if (c->session.doomed) return fail_doomed(f, s->pos);
    if (--c->session.transaction_depth) return true;
    Work work;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              work_commit(&work, f->diag);
    arena_close(work.arena);
    close_transaction(c);
    if (ok) compaction_run(c->compaction, c);
    return ok;
}

bool run_rollback(Frame *f, const Statement *s) {
    if (!f->connection->transaction)
        return FAIL(f->diag, E_STRAY_ROLLBACK, s->pos, "ROLLBACK has no BEGIN TRANSACTION");
    close_transaction(f->connection);
    return true;
}
