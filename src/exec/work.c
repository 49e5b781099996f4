// Takes one job through its transaction: binding is the caller's, then the plan runs and commits.
#include "bind/change/tracking.h"
#include "catalog/feed.h"
#include "exec/explain.h"
#include "exec/values.h"
#include "expr/compute.h"
#include "spark/writes/detours.h"
#include "tsql/parse/secrets.h"
#include "tsql/tsql.h"
#include "usql/usql.h"

static bool compute_constants(Evaluator *evaluator, Arena *arena, Exprs exprs, Value *out,
                              Diag *diag) {
    Evaluator *engine = engine_evaluator(((Connection *)evaluator)->engine);
    EACH (e, exprs) {
        if (!expr_is_computable(*e)) return engine->evaluate(engine, arena, exprs, out, diag);
    }
    EACH (e, exprs) TRY(expr_compute_value(arena, *e, out++, diag));
    return true;
}

Evaluator connection_evaluator(void) { return (Evaluator){compute_constants}; }

static bool plan_and_run(Work *work, Job *job, bool only_explains, Diag *diag) {
    Plan plan;
    plan_job(job, &work->environment, &plan);
    return job_trace(
        job,
        only_explains ? explain_plan(work, job, &plan, diag) : run_plan(work, job, &plan, diag),
        diag);
}

// The binder cannot go on without the rows, so they are read even for an explanation.
static bool fetch(RowFetcher *fetcher, RelMaker *maker, Rel *rows, Tuples *out, Diag *diag) {
    Work *work = (Work *)fetcher;
    Job job = {.maker = *maker};
    APPEND(work->arena, &job.writes,
           (Write){.kind = WRITE_RESULT,
                   .pos = rows->pos,
                   .rows = rows,
                   .sink = values_sink_open(work->arena, false, out),
                   .uncounted = true});
    bool ok = plan_and_run(work, &job, false, diag);
    *maker = job.maker;
    return ok;
}

bool work_begin(Connection *c, Dialect dialect, Pos pos, bool reads_lake, Work *out, Diag *diag) {
    bool is_tsql = dialect == DIALECT_TSQL;
    *out = (Work){.fetcher = {fetch},
                  .connection = c,
                  .arena = arena_open(c->arena),
                  .pos = pos,
                  .rows = -1,
                  .start_seconds = clock_seconds()};
    Environment *e = &out->environment;
    *e = (Environment){
        .language = is_tsql ? &tsql_language : &usql_language,
        .runtime = c->runtime,
        .parquet_reader = engine_parquet_reader(c->engine),
        .fetcher = &out->fetcher,
        .session = &c->session,
        .store = c->store,
        .evaluator = &c->evaluator,
        .settings = c->options.settings,
        .now_us = connection_now_us(c),
        .on_cluster = c->options.on_spark,
        .place = is_tsql ? c->place : (ObjectName){c->options.database, STR("dbo"), {0}},
        .home_schema = c->home_schema};
    if (!reads_lake) return true;
    if (c->transaction && (is_tsql || c->explanation)) {
        e->transaction = c->transaction;
    } else {
        TRY(connection_begin(c, out->arena, dialect, &e->transaction, diag));
    }
    job_record_begin(out);
    return true;
}

bool work_run(Work *work, Job *job, Diag *diag) {
    bool only_explains = work->connection->explanation;
    Detours *detours = NULL;
    if (!only_explains) plan_look_ahead(job, &work->environment);
    if (work->environment.on_cluster && !only_explains)
        TRY(detours_begin(&work->environment, job, &detours, diag));
    TRY(plan_and_run(work, job, only_explains, diag));
    if (!detours) return true;
    Job *rest = NEW(work->arena, Job);
    return detours_end(detours, rest, diag) &&
           (!rest->writes.count || plan_and_run(work, rest, false, diag));
}

bool work_commit(Work *work, Diag *diag) {
    Environment environment = work->environment;
    Transaction *t = environment.transaction;
    Job feeds;
    environment.language = &tsql_language;  // Whose collations a tracked key has.
    if (transaction_feeds_changes(t))
        TRY(transaction_settle(t, diag) && bind_feeds(work->arena, &environment, &feeds, diag) &&
            work_run(work, &feeds, diag));
    TRY(transaction_commit(t, diag));
    feeds_commit(work);
    return true;
}

static bool end_transaction(Work *work, bool ok, Diag *diag) {
    Transaction *t = work->environment.transaction;
    if (t != work->connection->transaction) return ok && work_commit(work, diag);
    return transaction_end_statement(t, ok, diag);
}

bool work_end(Work *work, bool ok, Diag *diag) {
    if (work->environment.transaction) {
        ok = end_transaction(work, ok, diag);
        job_record_end(work, ok || explanation_lacks_rows(work->connection) ? NULL : diag);
    }
    if (!ok) keep_failure(work->connection, diag);
    arena_close(work->arena);
    if (ok && work->environment.transaction)
        compaction_run(work->connection->compaction, work->connection);
    return ok;
}

Pos pos_copy(Arena *arena, Pos pos) {
    if (!pos.script) return pos;
    Location at = tsql_locate_publicly(arena, pos);
    Script *line =
        CLONE(arena, (Script){.name = str_copy(arena, at.file), .text = str_copy(arena, at.text)});
    APPEND(arena, &line->origins, (Origin){0, line->name, at.line});
    return (Pos){line, (uint32_t)at.offset};
}

void keep_failure(Connection *c, Diag *diag) {
    Arena *earlier = c->failure_arena;
    c->failure_arena = arena_open(c->arena);
    diag->pos = pos_copy(c->failure_arena, diag->pos);
    c->raised.procedure = str_copy(c->failure_arena, c->raised.procedure);
    if (earlier) arena_close(earlier);
}
