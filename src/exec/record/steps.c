// Lists what a pipeline read, moved and wrote, from which the totals are summed.
#include "exec/record/internal.h"
#include "load/load.h"

// Gives the step's counts.
static uint64_t *add_step(Work *work, StepKind kind, Str name, Pos pos) {
    Step *step = PUSH(work->arena, &work->record.steps);
    *step = (Step){.kind = kind, .name = str_copy(work->arena, name), .pos = pos};
    return step->counts;
}

static void add_node_steps(Work *work, const Rel *node, const Meter *meter) {
    if (node->kind == REL_TABLE && !table_is_hidden(node->table)) {
        const Scan *scan = &node->notes->scan;
        uint64_t *counts = add_step(work, STEP_SCAN, scan_name(work->arena, node), node->pos);
        counts[ROWS_READ] = scan->rows;
        counts[FILES_READ] = scan->files.count;
        counts[PARTITIONS_READ] = scan->partitions;
        counts[BUCKETS_READ] = scan->buckets;
    }
    if (node->kind == REL_REMOTE || node->kind == REL_EXTRACT) {
        memcpy(add_step(work, STEP_EXTRACT, scan_name(work->arena, node), node->pos), meter->counts,
               sizeof meter->counts);
    }
    for (int side = 0; side < 2; side++) {
        Exchange exchange = node->notes->exchanges[side];
        Str how = exchange == EXCHANGE_BROADCAST ? STR("broadcast") : STR("redistribute");
        if (exchange) add_step(work, STEP_EXCHANGE, how, node->pos)[EXCHANGES] = 1;
    }
}

static void add_write_step(Work *work, const Write *write, const Meter *meter) {
    const Table *table = write_table(write);
    if (write->kind == WRITE_RESULT || (table && table_is_hidden(table))) return;
    memcpy(add_step(work, table ? STEP_INSERT : STEP_OUTPUT, write->name, write->pos),
           meter->counts, sizeof meter->counts);
}

void add_read_steps(Work *work, const Measures *measures, const Pipeline *pipeline) {
    EACH (node, pipeline->nodes)
        add_node_steps(work, *node, &measures->sources[(*node)->notes->number]);
}

void add_write_steps(Work *work, const Measures *measures, const Pipeline *pipeline) {
    EACH (tap, pipeline->taps) {
        EACH (outlet, tap->outlets) {
            if (outlet->write)
                add_write_step(work, outlet->write, &measures->sinks[outlet->number]);
        }
    }
}
