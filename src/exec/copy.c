// Runs a pipeline that only copies columns from its source to its sinks. Such a load or export
// never starts DuckDB, which would add a tenth to a job of half a second.
#include "base/lanes.h"
#include "exec/internal.h"

typedef struct {
    const Tap *tap;
    Sink **sinks;
    Lanes *lanes;
    Ints wanted;
    Ints *picks;  // For each outlet, its columns' places among those wanted.
    atomic_bool failed;
} Copy;

// The place in the source of the column that `e` only renames, or -1.
static int origin_of(const Rel *rel, const Expr *e) {
    for (; e->kind == EXPR_COLUMN; rel = rel->inputs.items[0]) {
        if (rel->notes->source_fields.count)
            return fields_find(rel->notes->source_fields, e->column);
        if (rel->kind != REL_PROJECT) break;
        e = rel->exprs.items[fields_find(rel->fields, e->column)];
    }
    return -1;
}

bool only_copies(const Pipeline *pipeline) {
    TRY(pipeline->taps.count == 1);
    const Tap *tap = pipeline->taps.items;
    EACH (outlet, tap->outlets) {
        TRY(!outlet->condition);
        EACH (value, outlet->values) TRY(origin_of(tap->rows, *value) >= 0);
    }
    return true;
}

static bool deliver(const Copy *c, int worker, const Batch *read, Order order, Vector *scratch,
                    Diag *diag) {
    if (c->tap->order == ROWS_UNORDERED) order = (Order){.split = NO_ORDER};
    for (size_t n = 0; n < c->tap->outlets.count; n++) {
        Batch batch = {scratch, c->picks[n].count, read->rows};
        for (size_t i = 0; i < batch.column_count; i++) {
            scratch[i] = read->columns[c->picks[n].items[i]];
            scratch[i].type = c->tap->outlets.items[n].values.items[i]->type;
            if (!vector_has_null(&scratch[i], batch.rows)) scratch[i].valid = NULL;
        }
        TRY(diag_at(diag, c->tap->outlets.items[n].pos,
                    c->sinks[n]->write(c->sinks[n], worker, &batch, order, diag)));
    }
    return true;
}

static bool copy_rows(Copy *c, Arena *arena, int worker, Diag *diag) {
    const Rel *source = c->tap->rows;
    while (!source->notes->source_fields.count) source = source->inputs.items[0];
    Batch batch = {NEW_ARRAY(arena, Vector, c->wanted.count), c->wanted.count, 0};
    for (size_t i = 0; i < batch.column_count; i++)
        batch.columns[i] = vector_new(
            arena, source->notes->source_fields.items[c->wanted.items[i]].type, BATCH_ROWS);
    size_t widest = 0;
    EACH (outlet, c->tap->outlets) widest = MAX(widest, outlet->values.count);
    Vector *scratch = NEW_ARRAY(arena, Vector, widest);
    OpenLane lane = lanes_add(c->lanes, c->wanted);
    while (!atomic_load(&c->failed)) {
        Order order;
        for (size_t i = 0; i < batch.column_count; i++)
            memset(batch.columns[i].valid, 0xFF, BATCH_ROWS / 8);
        TRY(diag_at(diag, source->pos, lanes_read(c->lanes, lane, &batch, &order, diag)));
        if (!batch.rows) break;
        TRY(deliver(c, worker, &batch, order, scratch, diag));
    }
    return true;
}

static bool copy_lane(void *context, size_t index, int worker, Diag *diag) {
    (void)index;
    Copy *c = context;
    Arena *arena = arena_open(NULL);
    bool ok = copy_rows(c, arena, worker, diag);
    if (!ok) atomic_store(&c->failed, true);
    arena_close(arena);
    return ok;
}

bool run_copy(Arena *arena, Runtime *runtime, const Pipeline *pipeline, Endpoints endpoints,
              Diag *diag) {
    const Tap *tap = pipeline->taps.items;
    Source *source = endpoints.sources[0];
    Copy c = {tap, endpoints.sinks, lanes_open(arena, runtime, source),
              .picks = NEW_ARRAY(arena, Ints, tap->outlets.count)};
    size_t *places =
        NEW_ARRAY(arena, size_t, pipeline->nodes.items[0]->notes->source_fields.count);  // From 1.
    for (size_t n = 0; n < tap->outlets.count; n++) {
        EACH (value, tap->outlets.items[n].values) {
            int origin = origin_of(tap->rows, *value);
            if (!places[origin]) {
                APPEND(arena, &c.wanted, origin);
                places[origin] = c.wanted.count;
            }
            APPEND(arena, &c.picks[n], (int)places[origin] - 1);
        }
    }
    return runtime_parallel(runtime, MIN(source->most_lanes, (size_t)runtime->threads), copy_lane,
                            &c, diag);
}
