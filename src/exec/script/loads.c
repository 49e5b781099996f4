// Runs LOAD INTO, and TRUNCATE of a table that a load may keep: several jobs, which are
// one statement.
#include "catalog/bucket.h"
#include "catalog/turns.h"
#include "exec/attempts.h"
#include "exec/explain.h"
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

static bool show_plan(LoadHost *host, Job *job, int64_t *rows, Diag *diag) {
    *rows = 0;
    return explain_job(((Host *)host)->work, job, diag);
}

static Forecast forecast(LoadHost *host, Job *job, const Rel *scan) {
    enum { GUESSED_REMOTE_ROWS = 1000000 };
    Plan plan;
    plan_job(job, host->environment, &plan);
    const Pipeline *last = &plan.pipelines.items[plan.pipelines.count - 1];
    double rows = last->taps.items[0].rows->notes->estimated_rows;
    EACH (node, last->nodes) rows += (*node)->kind == REL_REMOTE ? GUESSED_REMOTE_ROWS : 0;
    return (Forecast){rows, scan && scan->notes ? scan->notes->live : NULL};
}

static LoadHost *host_for(Work *work, bool only_plans) {
    LoadHost host = {work->arena, &work->environment, only_plans ? show_plan : run_and_settle,
                     forecast, only_plans};
    return &CLONE(work->arena, (Host){host, work})->host;
}

bool explain_load(Work *work, const Statement *s, Diag *diag) {
    return load_run(host_for(work, true), s, &(LoadCounts){0}, diag);
}

bool forget_load(Work *work, const Statement *s, Diag *diag) {
    if (s->kind != STATEMENT_TRUNCATE) return true;
    TRY(load_forget(host_for(work, false), s, diag));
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

// Waits until no other load of a table with this name runs. The turn lasts as long as `arena`.
static bool take_turn(Connection *c, const Statement *s, Arena *arena, Diag *diag) {
    Value name = value_text(TYPE(STRING), s->name.items[s->name.count - 1].text);
    Str folder = str_format(arena, COUNTERS_FOLDER "/load-%016llx",
                            (unsigned long long)bucket_hash((Values){&name, 1, 1}));
    return store_make_folder(c->store, folder, diag) &&
           turns_take(c->store, c->runtime, (Strs){&folder, 1, 1}, arena, diag);
}

typedef struct {
    const Statement *statement;
    LoadCounts counts;
} Loading;

static bool attempt_load(Work *work, void *context, bool *repeatable, Diag *diag) {
    (void)repeatable;
    Loading *loading = context;
    const Statement *s = loading->statement;
    return diag_at(diag, s->pos, load_run(host_for(work, false), s, &loading->counts, diag));
}

// The turn only spares work, as the commit finds every conflict: with other statements, with loads
// in a transaction, and with those that infer members. The load then starts again.
bool run_load(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (c->session.doomed) return fail_doomed(f, s->pos);
    int64_t start_us = connection_now_us(c);
    Loading loading = {.statement = s};
    Work work;
    Arena *turn = arena_open(c->arena);
    bool ok = (c->session.transaction_depth ||
               diag_at(f->diag, s->pos, take_turn(c, s, turn, f->diag))) &&
              work_attempt(c, DIALECT_TSQL, c->outermost, attempt_load, &loading, &work, f->diag);
    arena_close(turn);
    LoadCounts counts = loading.counts;
    int64_t changed = counts.of[INSERTED] + counts.of[UPDATED] + counts.of[DELETED];
    note_request(c, s, start_us, changed, ok);
    c->session.row_count = ok ? changed : 0;
    return ok && show_counts(f, &counts);
}
