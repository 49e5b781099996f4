#include "exec/endpoints.h"

#include "bind/files/file_set.h"
#include "exec/tables.h"
#include "exec/values.h"
#include "expr/twins.h"
#include "plan/passes.h"
#include "plan/stages.h"
#include "spark/writes/writes.h"
#include "streams/streams.h"
#include "wire/shares.h"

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
    if (node->kind == REL_RECEIVED) *out = node->source;
    if (node->kind == REL_VALUES && node->notes->source_fields.count)
        *out = values_source_open(run->arena, node);
    if (node->kind == REL_TABLE && node->notes->source_fields.count)
        return open_table_source(run->arena, run->connection->runtime, run->connection->store, node,
                                 out, diag);
    if (node->kind == REL_REMOTE) {
        return diag_at(
            diag, node->pos,
            open_remote_source(run->arena, run->connection->runtime, node, node->notes->live,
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

static bool open_table_writer(Run *run, const Outlet *outlet, Sink **out, Diag *diag) {
    TableTarget *target = NEW(run->work->arena, TableTarget);
    *target = outlet->write->table;
    target->rows_encoded = &run->measures->sinks[outlet->number].rows_encoded;
    return table_writer_open(run->work->arena, run->connection->runtime, target, out, diag);
}

static bool open_sink(Run *run, const Outlet *outlet, Sink **out, Diag *diag) {
    Connection *c = run->connection;
    const Write *write = outlet->write;
    if (!write) {
        *out = join_sink(join_for(run, outlet->join), outlet->side);
        return true;
    }
    if (write->piece)
        return piece_open(write->piece, open_file_scanner(run->work->arena, c->engine), out, diag);
    switch (write->kind) {
    case WRITE_TEXT:
    case WRITE_PARQUET: return open_file_sink(run->arena, c->runtime, write, out, diag);
    case WRITE_CHANGES:
        return open_change_sink(run->work->arena, c->runtime, c->engine, write->change, out, diag);
    case WRITE_REDUCED: return open_reducer(run, write->reducer, out, diag);
    case WRITE_TABLE: return open_table_writer(run, outlet, out, diag);
    default:
        *out = write->sink
                   ? write->sink
                   : c->options.open_result(c->options.context, run->arena,
                                            fields_columns(run->arena, write->rows->fields));
        return true;
    }
}

bool open_endpoints(Run *run, Diag *diag) {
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

Endpoints metered_endpoints(const Run *run) {
    Endpoints metered = {NEW_ARRAY(run->arena, Source *, run->sources.count),
                         NEW_ARRAY(run->arena, Sink *, run->sinks.count)};
    for (size_t i = 0; i < run->sources.count; i++) {
        Meter *meter = &run->measures->sources[run->pipeline->nodes.items[i]->notes->number];
        if (run->sources.items[i])
            metered.sources[i] = metered_source(run->arena, run->sources.items[i], meter);
    }
    for (size_t i = 0; i < run->sinks.count; i++) {
        Meter *meter = &run->measures->sinks[run->outlets.items[i]->number];
        metered.sinks[i] = metered_sink(run->arena, run->sinks.items[i], meter);
    }
    return metered;
}

void count_source(Meter *meter, const Source *source) {
    meter->counts[ROWS_READ] = source->rows_read;
    meter->counts[FILES_READ] = source->files_read;
    meter->counts[ROWS_REJECTED] = source->rows_rejected;
}

// A scan of files that has no source is DuckDB's.
static bool finish_source(Run *run, const Rel *node, Source *source, Diag *diag) {
    Meter *meter = &run->measures->sources[node->notes->number];
    if (source) {
        TRY(diag_at(diag, node->pos, source->finish(source, diag)));
        count_source(meter, source);
    } else if (node->kind == REL_EXTRACT) {
        meter->counts[ROWS_READ] = node->files.list->parquet_rows;
        meter->counts[FILES_READ] = node->files.list->files.count;
    }
    if (node->kind == REL_EXTRACT && run->measures->scan_reports)
        run->measures->scan_reports[node->notes->number] =
            scan_report(run->work->arena, node, source);
    return true;
}

static void note_write(Work *work, const Write *write, const Sink *sink) {
    Compaction *compaction = work->connection->compaction;
    uint64_t affected = write->kind == WRITE_CHANGES ? sink->rows_changed : sink->rows_written;
    if (!write->uncounted) work->rows = MAX(work->rows, 0) + (int64_t)affected;
    if (write->reducer) {
        EACH (target, write->reducer->targets)
            compaction_note_write(compaction, target->target.table);
    } else if (write_table(write) && sink->files_written) {
        compaction_note_write(compaction, write_table(write));
    }
}

void count_sink(Work *work, Meter *meter, const Write *write, const Sink *sink) {
    meter->counts[ROWS_READ] = sink->rows_read;
    meter->counts[FILES_READ] = sink->files_read;
    meter->counts[ROWS_WRITTEN] = sink->rows_written;
    meter->counts[FILES_WRITTEN] = sink->files_written;
    meter->counts[BYTES_WRITTEN] = sink->bytes_written;
    if (write) note_write(work, write, sink);
}

static bool finish_sink(Run *run, const Outlet *outlet, Sink *sink, Diag *diag) {
    Meter *meter = &run->measures->sinks[outlet->number];
    double start_seconds = clock_seconds();
    if (sink->finish) TRY(diag_at(diag, outlet->pos, sink->finish(sink, diag)));
    meter_add_time(meter, start_seconds);
    count_sink(run->work, meter, outlet->write, sink);
    return true;
}

bool finish_endpoints(Run *run, Diag *diag) {
    if (run->is_recorded) progress_begin_writing(run->work);
    for (size_t i = 0; i < run->sources.count; i++)
        TRY(finish_source(run, run->pipeline->nodes.items[i], run->sources.items[i], diag));
    if (run->is_recorded) add_read_steps(run->work, run->measures, run->pipeline);
    for (size_t i = 0; i < run->sinks.count; i++)
        TRY(finish_sink(run, run->outlets.items[i], run->sinks.items[i], diag));
    if (run->is_recorded) add_write_steps(run->work, run->measures, run->pipeline);
    return true;
}
