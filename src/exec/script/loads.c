// Runs LOAD INTO, and TRUNCATE and DROP of a table that a load may keep: several jobs, which are
// one statement.
#include "exec/script/script.h"
#include "load/load.h"

typedef struct {
    LoadHost host;  // First, so that its callback can find the rest.
    Work *work;
} Host;

static bool run_and_settle(LoadHost *load_host, Job *job, int64_t *rows, Diag *diag) {
    Work *work = ((Host *)load_host)->work;
    work->rows = 0;
    TRY(work_run(work, job, diag));
    *rows = work->rows;
    return transaction_settle(work->environment.transaction, diag);
}

static LoadHost *host_for(Work *work) {
    return &CLONE(work->arena, (Host){{work->arena, &work->environment, run_and_settle}, work})
                ->host;
}

bool forget_load(Frame *f, Work *work, const Statement *s) {
    if (s->kind != STATEMENT_TRUNCATE && s->kind != STATEMENT_DROP_TABLE) return true;
    TRY(load_forget(host_for(work), s, f->diag));
    work->rows = -1;
    return true;
}

static bool show_counts(Frame *f, const LoadCounts *counts) {
    Connection *c = f->connection;
    Work work;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, false, &work, f->diag);
    Job job = load_result(work.arena, counts);
    return work_end(&work, ok && work_run(&work, &job, f->diag), f->diag);
}

// Loads of one table take turns: of two that overlap, the later to commit starts again.
bool run_load(Frame *f, const Statement *s) {
    enum { MOST_ATTEMPTS = 100 };
    Connection *c = f->connection;
    if (c->session.doomed) return fail_doomed(f, s->pos);
    int64_t start_us = connection_now_us(c);
    LoadCounts counts = {0};
    bool ok;
    int attempts = 0;
    do {
        Work work;
        ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
             load_run(host_for(&work), s, &counts, f->diag);
        ok = work_end(&work, ok, f->diag);
    } while (!ok && f->diag->code == E_CONFLICT && !c->transaction && ++attempts < MOST_ATTEMPTS);
    int64_t changed = counts.of[INSERTED] + counts.of[UPDATED] + counts.of[DELETED];
    note_request(c, s, start_us, changed, ok);
    c->session.row_count = ok ? changed : 0;
    return ok && show_counts(f, &counts);
}
