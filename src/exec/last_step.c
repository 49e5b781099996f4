// Takes a query's last projection from DuckDB and gives it to the sink, where its rows are so few
// that DuckDB would take longer to plan it than the kernels alone take to compute it.
#include "exec/internal.h"
#include "plan/passes.h"

enum {
    LEAST_COMPUTED_COLUMNS = 32,
    MOST_ROWS = 16384,
    SLICE_ROWS = 256,  // Each node of each column takes a vector of this many.
};

typedef struct {
    Sink sink;
    Sink *next;
    Exprs values;
    Ints ids;  // Of the columns that arrive.
} ComputingSink;

static bool compute_and_write(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    const ComputingSink *s = (ComputingSink *)sink;
    bool ok = true;
    for (size_t first = 0; ok && first < batch->rows; first += SLICE_ROWS) {
        Arena *arena = arena_open(NULL);
        PickedRows rows = {s->ids, batch->columns,
                           ints_run(arena, first, MIN(batch->rows - first, SLICE_ROWS))};
        Batch computed;
        ok = compute_batch(arena, s->values, rows, &computed, diag) &&
             s->next->write(s->next, worker, &computed, order, diag);
        arena_close(arena);
    }
    return ok;
}

static size_t count_computed(Exprs values) {
    size_t count = 0;
    EACH (value, values) count += (*value)->args.count > 0;
    return count;
}

// It stops at the first projection that computes: a CASE above it would hide its failures.
static bool look_below(Arena *arena, Rel **rows, Exprs values) {
    for (; !count_computed(values); *rows = (*rows)->inputs.items[0])
        TRY((*rows)->kind == REL_PROJECT && is_streamed(*rows) &&
            inline_project(arena, values, *rows));
    bool is_one_row = (*rows)->kind == REL_GROUP && !(*rows)->key_count;
    return all_computable(values) &&
           (is_one_row || (count_computed(values) >= LEAST_COMPUTED_COLUMNS &&
                           (*rows)->notes->estimated_rows <= MOST_ROWS));
}

static void move_last_step(Arena *arena, Tap *tap, Sink **sink) {
    Outlet outlet = tap->outlets.items[0];
    if (outlet.condition || count_computed(outlet.values) || tap->order == ROWS_IN_FILE_ORDER)
        return;
    Rel *rows = tap->rows;
    ComputingSink s = {{.write = compute_and_write},
                       *sink,
                       .values = exprs_from(arena, outlet.values.items, outlet.values.count)};
    if (!look_below(arena, &rows, s.values)) return;
    outlet.values = (Exprs){0};
    for (size_t i = 0; i < rows->fields.count; i++) {
        if (!rows->notes->live[i]) continue;
        APPEND(arena, &outlet.values, field_expr(arena, rows->fields.items[i]));
        APPEND(arena, &s.ids, rows->fields.items[i].id);
    }
    if (!outlet.values.count) return;
    *tap = (Tap){rows, tap->order, {CLONE(arena, outlet), 1, 1}};
    *sink = &CLONE(arena, s)->sink;
}

Pipeline move_last_steps(Arena *arena, Pipeline pipeline, Sink **sinks) {
    pipeline.taps.items = arena_copy(arena, pipeline.taps.items, pipeline.taps.count * sizeof(Tap));
    EACH (tap, pipeline.taps) {
        if (tap->outlets.count == 1) move_last_step(arena, tap, sinks);
        sinks += tap->outlets.count;
    }
    return pipeline;
}
