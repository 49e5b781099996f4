#include "exec/spark/vertex.h"

#include "cluster/cluster.h"
#include "exec/internal.h"
#include "spark/program.h"

typedef struct {
    Arena *arena;
    Runtime *runtime;
    TaskPipe *task;
    WireEnd end;
    Assignment assignment;
    VertexProgram program;
    Work work;
    VertexReport report;

    pthread_mutex_t lock;  // Guards the report's warnings, which live in the next.
    Arena *warning_arena;
} Vertex;

typedef struct {
    Post post;
    TaskPipe *task;
    int port;
} PipePost;

static bool send_parcel(Post *post, Str parcel, Diag *diag) {
    const PipePost *p = (PipePost *)post;
    return task_send(p->task, (Parcel){p->port, parcel_label(parcel).part, parcel}, diag);
}

static void keep_vertex_warning(void *vertex, const char *message) {
    Vertex *v = vertex;
    pthread_mutex_lock(&v->lock);
    APPEND(v->warning_arena, &v->report.warnings, str_copy(v->warning_arena, str_from(message)));
    pthread_mutex_unlock(&v->lock);
}

// A vertex has no transaction: all that it needs of the catalog is in its program.
static bool begin_work(Vertex *v, Str assignment, Diag *diag) {
    Wire *w = wire_reader(v->arena, &v->end, assignment);
    wire_assignment(w, &v->assignment);
    ConnectionOptions options = {v->assignment.lake, v->assignment.mounts,
                                 .database = STR("master")};
    Connection *c;
    TRY(wire_finish(w, NULL, diag) && connection_open(v->arena, v->runtime, &options, &c, diag));
    v->end.store = c->store;
    return work_begin(c, DIALECT_USQL, NOWHERE, false, &v->work, diag);
}

static bool read_job(Vertex *v, Str program, Job *job, Diag *diag) {
    Arena *arena = v->work.arena;
    const Environment *environment = &v->work.environment;
    VertexProgram *p = &v->program;
    Wire *w = wire_reader(arena, &v->end, program);
    wire_program(w, p);
    for (size_t i = 0; wire_ok(w) && i < p->writes.count; i++)
        TRY(piece_get(arena, environment, w, v->assignment.pieces.items[i],
                      &p->writes.items[i].piece, diag));
    TRY(wire_finish(w, NULL, diag));
    *job = program_job(arena, p);
    for (size_t i = 0; i < p->scans.count; i++) {
        Rel *scan = p->scans.items[i].rel;
        TRY(diag_at(
            diag, scan->pos,
            scan_take_share(arena, environment, scan, v->assignment.shares.items[i], diag)));
    }
    return true;
}

static void connect_exchanges(Vertex *v, Job *job) {
    Arena *arena = v->work.arena;
    for (size_t i = 0; i < v->program.inflows.count; i++) {
        Strs parcels = {0};
        Receiveds inflow = task_inflow(v->task, i);
        EACH (received, inflow) APPEND(arena, &parcels, received->bytes);
        receive_into(arena, v->program.inflows.items[i], parcels);
    }
    for (size_t i = 0; i < v->program.outflows.count; i++) {
        PipePost *post = CLONE(arena, (PipePost){{send_parcel}, v->task, REPORT_PORT + 1 + (int)i});
        job->writes.items[i].sink =
            sender_open(arena, v->runtime, v->program.outflows.items[i].dealing,
                        v->assignment.vertex, &post->post);
    }
}

static bool send_report(Vertex *v, const Job *job, const Measures *measures, Diag *diag) {
    Arena *arena = v->work.arena;
    VertexReport *r = &v->report;
    EACH (scan, v->program.scans)
        APPEND(arena, &r->scans, measures->scan_reports[scan->rel->notes->number]);
    EACH (write, job->writes) {
        const Meter *meter = write_meter(measures, write);
        APPEND(arena, &r->passed,
               (Passed){meter->rows, meter->counts[BYTES_WRITTEN], meter->nanoseconds});
        if (write->piece) TRY(piece_report(write->piece, PUSH(arena, &r->pieces), diag));
    }
    for (size_t i = 0; i < measures->pipelines_done; i++)
        r->spilled_bytes += measures->spilled_bytes[i];
    r->seconds = clock_seconds() - v->work.start_seconds;
    Wire *w = wire_writer(arena, &v->end);
    Parcel parcel = {.port = REPORT_PORT};
    wire_report(w, r);
    return wire_finish(w, &parcel.bytes, diag) && task_send(v->task, parcel, diag);
}

static bool run_errand(Vertex *v, Diag *diag) {
    Parcel answer = {.port = REPORT_PORT};
    return scan_run_errand(v->work.arena, &v->work.environment, v->assignment.errand, &answer.bytes,
                           diag) &&
           task_send(v->task, answer, diag);
}

static bool run_task(Vertex *v, Str program, Str assignment, Diag *diag) {
    Job job;
    Measures *measures;
    TRY(begin_work(v, assignment, diag));
    if (!program.len) return run_errand(v, diag);
    TRY(read_job(v, program, &job, diag));
    connect_exchanges(v, &job);
    return run_fragment(&v->work, &job, true, &measures, diag) &&
           send_report(v, &job, measures, diag);
}

bool vertex_run(Arena *arena, Runtime *runtime, Diag *diag) {
    Vertex v = {.runtime = runtime,
                .end = {arena, .runtime = runtime},
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .warning_arena = arena_open(arena)};
    Str program, assignment, note = {0};
    TRY(task_open(arena, runtime, &v.task, &program, &assignment, diag));
    runtime->warn_client = keep_vertex_warning;
    runtime->client = &v;
    v.arena = arena_open(arena);
    bool ok = run_task(&v, program, assignment, diag);
    if (!ok) {
        Wire *w = wire_writer(arena, &v.end);
        wire_pos(w, &diag->pos);
        if (!wire_finish(w, &note, &(Diag){0})) note = (Str){0};
    }
    // Before Spark hears of the end, so that no scratch file outlives the task.
    arena_close(v.arena);
    runtime->warn_client = NULL;
    task_end(v.task, ok ? NULL : diag, note);
    return true;
}
