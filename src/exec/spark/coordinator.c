#include "exec/spark/coordinator.h"

#include <stdlib.h>

enum { VERTEX_BYTES = 16 << 20, BROADCAST_BYTES = 16 << 20 };

static bool bytes_from_variable(const char *name, double least, double *out, Diag *diag) {
    const char *text = getenv(name);
    if (!text || !*text) return true;
    char *end;
    *out = (double)strtoll(text, &end, 10);
    return (!*end && *out >= least) ||
           FAIL(diag, E_USAGE, NOWHERE, "%s must be a number of bytes from %.0f, not %s", name,
                least, diag_show(str_from(text)).text);
}

static bool find_sizing(Connection *c, Sizing *out, Diag *diag) {
    *out = (Sizing){.vertex_bytes = VERTEX_BYTES, .broadcast_bytes = BROADCAST_BYTES};
    if (!c->cluster) c->cluster = cluster_open(c->arena, c->runtime);
    return bytes_from_variable("TARN_VERTEX_BYTES", 1, &out->vertex_bytes, diag) &&
           bytes_from_variable("TARN_BROADCAST_BYTES", 0, &out->broadcast_bytes, diag) &&
           cluster_slots(c->cluster, &out->slots, diag);
}

void tell_progress(const Coordinator *c, int vertices_done) {
    int all = 0;
    EACH (fragment, c->fragments) {
        all += (*fragment)->vertices;
        vertices_done += (*fragment)->has_run ? (*fragment)->vertices : 0;
    }
    progress_reach(c->work, (double)vertices_done / (all + 1));
}

static void copy_meter(Meter *to, const Meter *from) {
    to->rows += from->rows;
    to->nanoseconds += from->nanoseconds;
    memcpy(to->counts, from->counts, sizeof to->counts);
}

static void take_measures(const Coordinator *c, Fragment *f, const Job *job, const Measures *own) {
    EACH (scan, f->scans)
        copy_meter(&c->measures->sources[scan->planned->notes->number],
                   &own->sources[scan->rel->notes->number]);
    const Write *write = job->writes.items;
    EACH (outflow, f->outflows) {
        const Meter *meter = write_meter(own, write++);
        (*outflow)->rows_sent = meter->rows;
        (*outflow)->bytes_sent = meter->counts[BYTES_WRITTEN];
    }
    EACH (each, f->writes)
        copy_meter(write_meter(c->measures, each->write), write_meter(own, write++));
    for (size_t i = 0; i < own->pipelines_done; i++) f->spilled_bytes += own->spilled_bytes[i];
}

static bool run_here(Coordinator *c, Fragment *f, Diag *diag) {
    Work *work = c->work;
    double start_seconds = clock_seconds();
    VertexProgram program = program_of(work->arena, f);
    Job job = program_job(work->arena, &program);
    EACH (inflow, f->inflows) {
        Strs parcels;
        TRY(depot_parcels((*inflow)->depot, &parcels, diag));
        receive_into(c->arena, (*inflow)->leaf, parcels);
    }
    for (size_t i = 0; i < f->outflows.count; i++) {
        const Transfer *t = f->outflows.items[i];
        job.writes.items[i].sink =
            sender_open(c->arena, work->connection->runtime, t->dealing, 0, t->depot);
    }
    Measures *measures;
    TRY(run_fragment(work, &job, false, &measures, diag));
    take_measures(c, f, &job, measures);
    f->seconds = f->longest_seconds = clock_seconds() - start_seconds;
    f->has_run = true;
    tell_progress(c, 0);
    return true;
}

static bool run_phases(Coordinator *c, Diag *diag) {
    int last = 0;
    EACH (fragment, c->fragments) {
        last = MAX(last, (*fragment)->phase);
        EACH (each, (*fragment)->outflows) {
            Transfer *t = *each;
            if (in_coordinator(t->from) || t->from->phase != t->to->phase)
                t->depot = depot_open(c->arena, c->work->connection->store);
        }
    }
    for (int phase = 0; phase <= last; phase++) {
        if (phase % 2) TRY(run_graph(c, phase, diag));
        EACH (fragment, c->fragments) {
            if ((*fragment)->phase == phase && in_coordinator(*fragment))
                TRY(run_here(c, *fragment, diag));
        }
    }
    return true;
}

// The steps and the totals are those of the plan, however it was cut.
static void end_pipelines(Work *work, Measures *measures) {
    EACH (pipeline, measures->plan->pipelines) {
        progress_begin_writing(work);
        add_read_steps(work, measures, pipeline);
        add_write_steps(work, measures, pipeline);
        progress_end_pipeline(work);
    }
}

bool run_on_spark(Work *work, const Job *job, Measures *measures, Diag *diag) {
    Sizing sizing;
    progress_reach(work, -1);
    TRY(find_sizing(work->connection, &sizing, diag));
    Coordinator c = {work,
                     arena_open(work->arena),
                     measures,
                     sizing,
                     cut_fragments(work->arena, &work->environment, job, sizing),
                     .end = wire_end_for(work->arena, &work->environment)};
    store_places(work->connection->store, c.arena, &c.lake.lake, &c.lake.mounts);
    measures->fragments = c.fragments.items;
    measures->fragment_count = c.fragments.count;
    bool ok = run_phases(&c, diag);
    arena_close(c.arena);
    if (ok) end_pipelines(work, measures);
    return ok;
}
