// Runs one pipeline: opens its readers and writers, passes the rows, and counts them.
#include "exec/internal.h"

typedef struct {
    Connection *connection;
    const Pipeline *pipeline;
    Arena *job_arena;  // For what the commit needs.
    Arena *arena;      // For the rest.
    LIST(Source *) sources;
    LIST(Sink *) sinks;
    LIST(const Write *) writes;
} Run;

static bool open_source(Run *run, const Rel *node, Source **out, Diag *diag) {
    if (node->kind != REL_EXTRACT) return true;
    Columns columns = fields_columns(run->arena, node->fields);
    return diag_at(diag, node->pos,
                   text_reader_open(run->arena, run->connection->runtime, node->files, columns,
                                    &node->dialect, out, diag));
}

static bool open_sink(Run *run, const Write *write, Sink **out, Diag *diag) {
    Connection *c = run->connection;
    switch (write->kind) {
    case WRITE_TEXT: return text_writer_open(run->arena, c->runtime, &write->text, out, diag);
    case WRITE_TABLE:
        return table_writer_open(run->job_arena, c->runtime, &write->table, out, diag);
    default:
        *out = c->options.open_result(c->options.context, run->arena,
                                      fields_columns(run->arena, write->rows->fields));
        return true;
    }
}

static bool open_endpoints(Run *run, Diag *diag) {
    EACH (node, run->pipeline->nodes)
        TRY(open_source(run, *node, PUSH(run->arena, &run->sources), diag));
    EACH (tap, run->pipeline->taps) {
        EACH (outlet, tap->outlets) {
            APPEND(run->arena, &run->writes, outlet->write);
            TRY(diag_at(diag, outlet->write->pos,
                        open_sink(run, outlet->write, PUSH(run->arena, &run->sinks), diag)));
        }
    }
    return true;
}

static Step *add_step(Run *run, JobRecord *job, StepKind kind, Str name, Pos pos) {
    Arena *arena = run->connection->arena;
    APPEND(arena, &job->steps, (Step){.kind = kind, .name = str_copy(arena, name), .pos = pos});
    return &job->steps.items[job->steps.count - 1];
}

static void record_node(Run *run, JobRecord *job, const Rel *node, const Source *source) {
    if (node->kind == REL_TABLE) {
        const Scan *scan = &node->notes->scan;
        uint64_t *counts =
            add_step(run, job, STEP_SCAN, object_text(run->arena, node->table->name), node->pos)
                ->counts;
        counts[ROWS_READ] = scan->rows;
        counts[FILES_READ] = scan->files.count;
        counts[PARTITIONS_READ] = scan->partitions;
        counts[BUCKETS_READ] = scan->buckets;
    }
    if (source) {
        uint64_t *counts =
            add_step(run, job, STEP_EXTRACT, in_file_path(node->files.items[0]), node->pos)->counts;
        counts[ROWS_READ] = source->rows_read;
        counts[FILES_READ] = source->files_read;
        counts[ROWS_REJECTED] = source->rows_rejected;
    }
    for (int side = 0; side < 2; side++) {
        Exchange exchange = node->notes->exchanges[side];
        Str how = exchange == EXCHANGE_BROADCAST ? STR("broadcast") : STR("redistribute");
        if (exchange) add_step(run, job, STEP_EXCHANGE, how, node->pos)->counts[EXCHANGES] = 1;
    }
}

static void record_write(Run *run, JobRecord *job, const Write *write, const Sink *sink) {
    if (write->kind == WRITE_RESULT) return;
    uint64_t *counts = add_step(run, job, write->kind == WRITE_TEXT ? STEP_OUTPUT : STEP_INSERT,
                                write->name, write->pos)
                           ->counts;
    counts[ROWS_WRITTEN] = sink->rows_written;
    counts[FILES_WRITTEN] = sink->files_written;
    counts[BYTES_WRITTEN] = sink->bytes_written;
}

static bool finish_endpoints(Run *run, JobRecord *job, Diag *diag) {
    for (size_t i = 0; i < run->sources.count; i++) {
        Source *source = run->sources.items[i];
        if (source) source->finish(source);
        record_node(run, job, run->pipeline->nodes.items[i], source);
    }
    for (size_t i = 0; i < run->sinks.count; i++) {
        Sink *sink = run->sinks.items[i];
        TRY(diag_at(diag, run->writes.items[i]->pos, sink->finish(sink, diag)));
        record_write(run, job, run->writes.items[i], sink);
    }
    return true;
}

bool run_pipeline(Connection *c, Arena *arena, const Pipeline *pipeline, JobRecord *job,
                  Diag *diag) {
    Run run = {
        .connection = c, .pipeline = pipeline, .job_arena = arena, .arena = arena_open(arena)};
    bool ok =
        engine_prepare(c->engine, pipeline, diag) && open_endpoints(&run, diag) &&
        engine_run(c->engine, pipeline, (Endpoints){run.sources.items, run.sinks.items}, diag) &&
        finish_endpoints(&run, job, diag);
    arena_close(run.arena);
    return ok;
}
