// Runs a pipeline of a few rows with the kernels alone. DuckDB takes over a millisecond to plan any
// query, which is most of the time of a lookup or of a client's single INSERT.
#include "exec/internal.h"
#include "plan/lookup.h"

bool all_computable(Exprs exprs) {
    EACH (e, exprs) TRY(expr_is_computable(*e));
    return true;
}

static bool gives_few_rows(const Connection *c, const Pipeline *pipeline) {
    const Rel *source = pipeline->nodes.items[0];
    if (source->kind == REL_TABLE)
        return source->notes->source_fields.count &&
               (find_lookup(source, &(KeyLookup){0}) || is_small_inquiry(source, pipeline));
    return source->kind == REL_VALUES && c->options.pool && source->rows.count <= BATCH_ROWS &&
           source->notes->source_fields.count == source->fields.count;
}

static bool is_computable_step(const Rel *node) {
    TRY(node->inputs.count == 1);
    if (node->kind == REL_FILTER) return expr_is_computable(node->condition);
    return node->kind == REL_UNION || (node->kind == REL_PROJECT && all_computable(node->exprs));
}

bool is_direct(const Connection *c, const Pipeline *pipeline) {
    TRY(pipeline->taps.count == 1 && !pipeline->holds_rows);
    TRY(gives_few_rows(c, pipeline));
    for (size_t i = 1; i < pipeline->nodes.count; i++)
        TRY(is_computable_step(pipeline->nodes.items[i]));
    EACH (outlet, pipeline->taps.items->outlets)
        TRY(!outlet->condition && all_computable(outlet->values));
    return true;
}

static bool filter(Arena *arena, const Expr *condition, PickedRows *rows, Diag *diag) {
    Vector truth;
    TRY(expr_compute(arena, condition, *rows, &truth, diag));
    Ints kept = ints_reserve(arena, rows->picked.count);
    for (size_t i = 0; i < rows->picked.count; i++) {
        if (!vector_is_null(&truth, i) && ((const bool *)truth.data)[i])
            kept.items[kept.count++] = rows->picked.items[i];
    }
    rows->picked = kept;
    return true;
}

static bool project(Arena *arena, const Rel *node, PickedRows *rows, Diag *diag) {
    Exprs exprs = node->kind == REL_PROJECT ? node->exprs
                                            : fields_exprs(arena, node->inputs.items[0]->fields);
    Vector *columns = NEW_ARRAY(arena, Vector, exprs.count);
    Ints ids = {0};
    for (size_t i = 0; i < exprs.count; i++) {
        if (!node->notes->live[i]) continue;
        TRY(expr_compute(arena, exprs.items[i], *rows, &columns[ids.count], diag));
        APPEND(arena, &ids, node->fields.items[i].id);
    }
    *rows = (PickedRows){ids, columns, ints_run(arena, 0, rows->picked.count)};
    return true;
}

bool compute_batch(Arena *arena, Exprs values, PickedRows rows, Batch *out, Diag *diag) {
    *out = (Batch){NEW_ARRAY(arena, Vector, values.count), values.count, rows.picked.count};
    for (size_t i = 0; i < values.count; i++) {
        Vector *column = &out->columns[i];
        TRY(expr_compute(arena, values.items[i], rows, column, diag));
        column->type = values.items[i]->type;
        if (!vector_has_null(column, out->rows)) column->valid = NULL;
    }
    return true;
}

static bool deliver(Arena *arena, const Outlet *outlet, PickedRows rows, Sink *sink, Diag *diag) {
    Batch batch;
    TRY(compute_batch(arena, outlet->values, rows, &batch, diag));
    return diag_at(diag, outlet->pos,
                   sink->write(sink, 0, &batch, (Order){.split = NO_ORDER}, diag));
}

static bool pass_rows(Arena *arena, const Pipeline *pipeline, PickedRows rows, Sink **sinks,
                      Diag *diag) {
    for (size_t i = 1; i < pipeline->nodes.count && rows.picked.count; i++) {
        const Rel *node = pipeline->nodes.items[i];
        TRY(node->kind == REL_FILTER ? filter(arena, node->condition, &rows, diag)
                                     : project(arena, node, &rows, diag));
    }
    EACH (outlet, pipeline->taps.items->outlets)
        TRY(!rows.picked.count || deliver(arena, outlet, rows, *sinks++, diag));
    return true;
}

bool run_direct(Arena *arena, const Pipeline *pipeline, Endpoints endpoints, Diag *diag) {
    const Rel *first = pipeline->nodes.items[0];
    Source *source = endpoints.sources[0];
    if (!source) {
        PickedRows rows = {.picked = ints_run(arena, 0, first->rows.count)};
        return pass_rows(arena, pipeline, rows, endpoints.sinks, diag);
    }
    Ints wanted = {0}, ids = {0};
    Batch batch = {NEW_ARRAY(arena, Vector, first->fields.count), 0, 0};
    size_t most_rows = first->kind == REL_VALUES ? first->rows.count : BATCH_ROWS;
    EACH (field, first->fields) {
        if (!first->notes->live[field - first->fields.items]) continue;
        APPEND(arena, &wanted, (int)(field - first->fields.items));
        APPEND(arena, &ids, field->id);
        batch.columns[batch.column_count++] = vector_new(arena, field->type, most_rows);
    }
    void *lane = source->open_lane(source, wanted);
    for (Arena *scratch = arena_open(arena);; arena_reset(scratch)) {
        int64_t split;
        for (size_t i = 0; i < batch.column_count; i++)
            memset(batch.columns[i].valid, 0xFF, (most_rows + 63) / 64 * sizeof(uint64_t));
        TRY(diag_at(diag, first->pos, source->read(source, lane, &batch, &split, diag)));
        if (!batch.rows) return true;
        PickedRows rows = {ids, batch.columns, ints_run(scratch, 0, batch.rows)};
        TRY(pass_rows(scratch, pipeline, rows, endpoints.sinks, diag));
    }
}
