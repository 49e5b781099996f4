// Runs a plan: opens each pipeline's sources and sinks, passes the rows, and counts them.
#include "bind/remote/remote.h"
#include "exec/files.h"
#include "exec/internal.h"
#include "exec/tables.h"
#include "exec/values.h"
#include "expr/twins.h"
#include "join/join.h"
#include "load/load.h"
#include "plan/passes.h"

typedef struct {
    Work *work;
    Connection *connection;
    const Pipeline *pipeline;
    Arena *arena;  // For what the commit does not need.
    LIST(Source *) sources;
    LIST(Sink *) sinks;
    LIST(const Outlet *) outlets;
    Join **joins;  // By their nodes' numbers, from the first side's pipeline on.
} Run;

// Asks for none if a value is not among what its side passes to the join.
static Twins twins_for(Arena *arena, const Notes *join) {
    if (!join->twin_test) return (Twins){0};
    const TwinTest *test = twin_test_of(join->twin_test);
    Twins twins = {.note = test->note, .context = test->context};
    Exprs args = join->twin_test->args;
    for (size_t i = 0; i < args.count; i++) {
        bool is_tag = i + 1 == args.count;
        size_t side = is_tag ? 1 : i % 2, place = 0;
        Exprs passed = join->join_inputs[side];
        while (place < passed.count &&
               !(passed.items[place]->kind == EXPR_COLUMN && args.items[i]->kind == EXPR_COLUMN &&
                 passed.items[place]->column == args.items[i]->column))
            place++;
        if (place == passed.count) return (Twins){0};
        *(is_tag ? &twins.tag : PUSH(arena, &twins.columns[side])) = (int)place;
    }
    return twins;
}

static Join *join_for(Run *run, const Rel *node) {
    Join **join = &run->joins[node->notes->number];
    if (*join) return *join;
    Arena *arena = run->work->arena;
    bool *nulls_match = NEW_ARRAY(arena, bool, node->keys.count);
    for (size_t i = 0; i < node->keys.count; i++) nulls_match[i] = node->keys.items[i].nulls_match;
    JoinShape shape = {.key_count = node->keys.count,
                       .nulls_match = nulls_match,
                       .twins = twins_for(arena, node->notes),
                       .estimated_rows = (uint64_t)node->notes->estimated_rows};
    for (int side = 0; side < 2; side++) {
        EACH (e, node->notes->join_inputs[side])
            APPEND(arena, &shape.sides[side], (Column){.type = (*e)->type});
    }
    return *join = join_open(arena, run->connection->runtime, run->connection->store, &shape);
}

static bool open_source(Run *run, const Rel *node, Source **out, Diag *diag) {
    if (node->notes->is_own_join) *out = join_source(join_for(run, node));
    if (node->kind == REL_VALUES && node->notes->source_fields.count)
        *out = values_source_open(run->arena, node);
    if (node->kind == REL_TABLE && node->notes->source_fields.count)
        return open_table_source(run->arena, run->connection->runtime, run->connection->store, node,
                                 out, diag);
    if (node->kind == REL_REMOTE) {
        return diag_at(
            diag, node->pos,
            remote_source_open(run->arena, run->connection->runtime, node, node->notes->live,
                               demand_of(run->arena, node), out, diag));
    }
    return node->kind != REL_EXTRACT ||
           diag_at(diag, node->pos,
                   open_file_source(run->arena, run->connection->runtime, node, out, diag));
}

static bool open_reducer(Run *run, Reducer *reducer, Sink **out, Diag *diag) {
    Connection *c = run->connection;
    Sink **changers = NEW_ARRAY(run->arena, Sink *, reducer->targets.count);
    for (size_t i = 0; i < reducer->targets.count; i++)
        TRY(open_change_sink(run->work->arena, c->runtime, c->engine, reducer->targets.items[i],
                             &changers[i], diag));
    *out = reducer->open(reducer, run->arena, changers);
    return true;
}

static bool open_sink(Run *run, const Outlet *outlet, Sink **out, Diag *diag) {
    Connection *c = run->connection;
    const Write *write = outlet->write;
    if (!write) {
        *out = join_sink(join_for(run, outlet->join), outlet->side);
        return true;
    }
    if (write->output) return open_file_sink(run->arena, c->runtime, write->output, out, diag);
    switch (write->kind) {
    case WRITE_TEXT: return text_writer_open(run->arena, c->runtime, &write->text, out, diag);
    case WRITE_PARQUET:
        return parquet_writer_open(run->arena, c->runtime, &write->parquet, out, diag);
    case WRITE_CHANGES:
        return open_change_sink(run->work->arena, c->runtime, c->engine, write->change, out, diag);
    case WRITE_REDUCED: return open_reducer(run, write->reducer, out, diag);
    case WRITE_TABLE:
        return table_writer_open(run->work->arena, c->runtime, &write->table, out, diag);
    default:
        *out = write->sink
                   ? write->sink
                   : c->options.open_result(c->options.context, run->arena,
                                            fields_columns(run->arena, write->rows->fields));
        return true;
    }
}

static bool open_endpoints(Run *run, Diag *diag) {
    EACH (node, run->pipeline->nodes)
        TRY(open_source(run, *node, PUSH(run->arena, &run->sources), diag));
    EACH (tap, run->pipeline->taps) {
        EACH (outlet, tap->outlets) {
            APPEND(run->arena, &run->outlets, outlet);
            TRY(diag_at(diag, outlet->pos,
                        open_sink(run, outlet, PUSH(run->arena, &run->sinks), diag)));
        }
    }
    return true;
}

// Gives the step's counts.
static uint64_t *add_step(Run *run, StepKind kind, Str name, Pos pos) {
    Arena *arena = run->connection->arena;
    Step *step = PUSH(arena, &run->work->record.steps);
    *step = (Step){.kind = kind, .name = str_copy(arena, name), .pos = pos};
    return step->counts;
}

static void record_node(Run *run, const Rel *node, const Source *source) {
    if (node->kind == REL_TABLE && !table_is_hidden(node->table)) {
        const Scan *scan = &node->notes->scan;
        Str name = object_text(run->arena, node->table->name);
        uint64_t *counts = add_step(run, STEP_SCAN, name, node->pos);
        counts[ROWS_READ] = scan->rows;
        counts[FILES_READ] = scan->files.count;
        counts[PARTITIONS_READ] = scan->partitions;
        counts[BUCKETS_READ] = scan->buckets;
    }
    if (node->kind == REL_REMOTE && source) {
        Str name = remote_scan_name(run->arena, node);
        add_step(run, STEP_EXTRACT, name, node->pos)[ROWS_READ] = source->rows_read;
    }
    if (node->kind == REL_EXTRACT) {
        count_file_scan(node, source, add_step(run, STEP_EXTRACT, file_scan_name(node), node->pos));
    }
    for (int side = 0; side < 2; side++) {
        Exchange exchange = node->notes->exchanges[side];
        Str how = exchange == EXCHANGE_BROADCAST ? STR("broadcast") : STR("redistribute");
        if (exchange) add_step(run, STEP_EXCHANGE, how, node->pos)[EXCHANGES] = 1;
    }
}

static void record_write(Run *run, const Write *write, const Sink *sink) {
    if (!write) return;
    uint64_t affected = write->kind == WRITE_CHANGES ? sink->rows_changed : sink->rows_written;
    if (!write->uncounted) run->work->rows = MAX(run->work->rows, 0) + (int64_t)affected;
    const Table *table = (write->kind == WRITE_CHANGES ? write->change.target : write->table).table;
    if (table && sink->files_written)
        compaction_note_write(run->work->connection->compaction, table);
    for (size_t i = 0; write->reducer && i < write->reducer->targets.count; i++)
        compaction_note_write(run->work->connection->compaction,
                              write->reducer->targets.items[i].target.table);
    if (write->kind == WRITE_RESULT || (table && table_is_hidden(table))) return;
    StepKind kind = write->kind < WRITE_TABLE ? STEP_OUTPUT : STEP_INSERT;
    uint64_t *counts = add_step(run, kind, write->name, write->pos);
    counts[ROWS_READ] = sink->rows_read;
    counts[FILES_READ] = sink->files_read;
    counts[ROWS_WRITTEN] = sink->rows_written;
    counts[FILES_WRITTEN] = sink->files_written;
    counts[BYTES_WRITTEN] = sink->bytes_written;
}

static bool finish_endpoints(Run *run, Diag *diag) {
    for (size_t i = 0; i < run->sources.count; i++) {
        Source *source = run->sources.items[i];
        if (source)
            TRY(diag_at(diag, run->pipeline->nodes.items[i]->pos, source->finish(source, diag)));
        record_node(run, run->pipeline->nodes.items[i], source);
    }
    for (size_t i = 0; i < run->sinks.count; i++) {
        Sink *sink = run->sinks.items[i];
        if (sink->finish) TRY(diag_at(diag, run->outlets.items[i]->pos, sink->finish(sink, diag)));
        record_write(run, run->outlets.items[i]->write, sink);
    }
    return true;
}

static bool run_pipeline(Run *run, Diag *diag) {
    Connection *c = run->connection;
    bool copies = only_copies(run->pipeline);
    if (copies) c->runtime->budget.limit = c->runtime->memory_bytes / 4 * 3;
    TRY((copies || engine_prepare(c->engine, run->pipeline, diag)) && open_endpoints(run, diag));
    Endpoints endpoints = {run->sources.items, run->sinks.items};
    TRY(copies ? run_copy(run->arena, c->runtime, run->pipeline, endpoints, diag)
               : engine_run(c->engine, run->pipeline, endpoints, diag));
    return finish_endpoints(run, diag);
}

bool run_plan(Work *work, const Plan *plan, Diag *diag) {
    Arena *arena = work->arena;
    Join **joins = NEW_ARRAY(arena, Join *, plan->node_count);
    EACH (pipeline, plan->pipelines) {
        Run run = {.work = work,
                   .connection = work->connection,
                   .pipeline = pipeline,
                   .arena = arena_open(arena),
                   .joins = joins};
        bool ok = run_pipeline(&run, diag);
        arena_close(run.arena);
        TRY(diag_at(diag, pipeline->taps.items[0].outlets.items[0].pos, ok));
    }
    return true;
}
