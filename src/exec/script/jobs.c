// Runs the statements that reach the lake.
#include "exec/attempts.h"
#include "exec/explain.h"
#include "exec/script/script.h"

static bool only_reads(const Statement *s) {
    return s->kind == STATEMENT_SELECT || s->kind == STATEMENT_USE_DATABASE ||
           s->kind == STATEMENT_DBCC || s->kind == STATEMENT_IGNORED;
}

static bool attempt_statement(Work *work, void *context, bool *repeatable, Diag *diag) {
    Connection *c = work->connection;
    Statements one = {context, 1, 1};
    TRY(forget_load(work, one.items, diag) && attempt_statements(work, &one, repeatable, diag));
    if (one.items->kind == STATEMENT_USE_DATABASE)
        use_database(c, work->environment.place.database);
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
