// Runs a plan: passes each pipeline's rows from its sources to its sinks, in the cheapest way.
#include "exec/endpoints.h"
#include "exec/spark/coordinator.h"
#include "plan/passes.h"
#include "plan/stages.h"

static bool run_query(Run *run, uint64_t *spilled_bytes, Diag *diag) {
    Engine *engine = run->connection->engine;
    Endpoints endpoints = metered_endpoints(run);
    Pipeline query = move_last_steps(run->arena, *run->pipeline, endpoints.sinks);
    Measuring wanted = !run->measures->in_detail     ? MEASURE_NOTHING
                       : run->connection->is_watched ? MEASURE_PROGRESS
                                                     : MEASURE_OPERATORS;
    if (!engine_measure(engine, wanted)) return engine_run(engine, &query, endpoints, diag);
    progress_watch_engine(run->work, wanted == MEASURE_PROGRESS);
    bool ok = engine_run(engine, &query, endpoints, diag);
    progress_watch_engine(run->work, false);
    if (ok) *spilled_bytes = engine_profile(engine, run->pipeline, run->measures->profiles);
    return ok;
}

// A changer may have the engine read the files that it rewrites.
static bool changes_rows(const Pipeline *pipeline) {
    EACH (tap, pipeline->taps) {
        EACH (outlet, tap->outlets) {
            if (outlet->write && outlet->write->kind >= WRITE_CHANGES) return true;
        }
    }
    return false;
}

static bool copy_or_start(void *run, size_t index, int worker, Diag *diag) {
    (void)worker;
    Run *r = run;
    if (index) return engine_start(r->connection->engine, diag);
    return run_copy(r->arena, r->connection->runtime, r->pipeline, metered_endpoints(r), diag);
}

// DuckDB starts on one thread, so it does that while rows are copied to a join that it will read.
static bool copy_rows(Run *run, Diag *diag) {
    const Plan *plan = run->measures->plan;
    bool starts = run->pipeline->taps.items->outlets.items->join && !changes_rows(run->pipeline) &&
                  !only_copies(&plan->pipelines.items[plan->pipelines.count - 1]);
    return runtime_parallel(run->connection->runtime, 1 + starts, copy_or_start, run, diag);
}

static bool run_pipeline(Run *run, Diag *diag) {
    Connection *c = run->connection;
    uint64_t *spilled_bytes = &run->measures->spilled_bytes[run->measures->pipelines_done];
    uint64_t spilled_before = store_traffic(c->store).bytes_spilled;
    double start_seconds = clock_seconds();
    bool copies = only_copies(run->pipeline);
    bool direct = !copies && is_direct(c, run->pipeline);
    if (copies || direct) c->runtime->budget.limit = c->runtime->memory_bytes / 4 * 3;
    bool needs_engine = !(copies || direct) || changes_rows(run->pipeline);
    TRY((!needs_engine || engine_prepare(c->engine, run->pipeline, diag)) &&
        open_endpoints(run, diag));
    TRY(copies   ? copy_rows(run, diag)
        : direct ? run_direct(run->arena, run->pipeline, metered_endpoints(run), diag)
                 : run_query(run, spilled_bytes, diag));
    TRY(finish_endpoints(run, diag));
    *spilled_bytes += store_traffic(c->store).bytes_spilled - spilled_before;
    run->measures->seconds[run->measures->pipelines_done] = clock_seconds() - start_seconds;
    if (run->is_recorded) {
        progress_end_pipeline(run->work);
    } else {
        run->measures->pipelines_done++;
    }
    return true;
}

static bool run_pipelines(Work *work, Measures *measures, bool is_recorded, Diag *diag) {
    Join **joins = NEW_ARRAY(work->arena, Join *, measures->plan->node_count);
    EACH (pipeline, measures->plan->pipelines) {
        Run run = {.work = work,
                   .connection = work->connection,
                   .pipeline = pipeline,
                   .measures = measures,
                   .is_recorded = is_recorded,
                   .arena = arena_open(work->arena),
                   .joins = joins};
        bool ok = run_pipeline(&run, diag);
        arena_close(run.arena);
        TRY(diag_at(diag, pipeline->taps.items[0].outlets.items[0].pos, ok));
    }
    return true;
}

bool run_fragment(Work *work, Job *job, bool on_vertex, Measures **out, Diag *diag) {
    Plan *plan = NEW(work->arena, Plan);
    plan_fragment(job, plan);
    *out = measures_open(work->arena, job, plan);
    if (on_vertex) (*out)->scan_reports = NEW_ARRAY(work->arena, Str, plan->node_count);
    return run_pipelines(work, *out, false, diag);
}

bool run_plan(Work *work, const Job *job, const Plan *plan, Diag *diag) {
    Measures *measures = job_record_plan(work, job, plan);
    progress_begin_plan(work, measures);
    bool ok = work->environment.on_cluster && plan_suits_vertices(&work->environment, plan)
                  ? run_on_spark(work, job, measures, diag)
                  : run_pipelines(work, measures, true, diag);
    progress_end_plan(work);
    job_record_measures(work, measures);
    return ok;
}
