// Finds the best that is known of each stage's rows, bytes and time, and says how it is known.
#include <math.h>

#include "bind/files/file_set.h"
#include "exec/explain.h"
#include "exec/record/internal.h"
#include "load/load.h"
#include "plan/estimate.h"

// Later ones are weaker, and a sum is as weak as its weakest part.
typedef enum { KNOWN, MEASURED, ESTIMATED, UNKNOWN } Basis;

typedef struct {
    uint64_t value;
    Basis basis;
} Figure;

static const char *const basis_names[] = {"known", "measured", "estimated"};

static void put_figure(json_t *object, const char *key, Figure figure) {
    if (figure.basis == UNKNOWN) return;
    json_object_set_new(object, key,
                        json_pack("{sI ss}", "value", (json_int_t)figure.value, "basis",
                                  basis_names[figure.basis]));
}

static Figure estimate(double rows, Basis basis) {
    return (Figure){(uint64_t)ceil(MIN(rows, 1e18)), MAX(basis, ESTIMATED)};
}

static Figure rows_of_table(const Rel *rel) {
    Figure rows = {rel->notes->scan.rows, KNOWN};
    EACH (kept, rel->notes->scan.files) {
        if (kept->file->rows < 0) return (Figure){.basis = UNKNOWN};
        if (kept->ranges.count && kept->file->deleted_rows) rows.basis = ESTIMATED;
        if (!kept->ranges.count) rows.value -= (uint64_t)kept->file->deleted_rows;
    }
    return rows;
}

static Figure rows_of_leaf(const Sketch *d, const Stage *stage) {
    const Rel *rel = stage->nodes.items[0];
    const Meter *meter = &d->measures->sources[rel->notes->number];
    if (rel->kind == REL_TABLE) {
        // An explained load reads its batch in the plan that would write it.
        bool is_unwritten = explanation_has_written(d->work->connection, rel->table) ||
                            (table_is_hidden(rel->table) && !stage_has_run(d, stage) &&
                             str_is(rel->table->name.database, TEMP_DATABASE));
        return is_unwritten ? (Figure){.basis = UNKNOWN} : rows_of_table(rel);
    }
    if (rel->kind == REL_VALUES) return (Figure){rel->rows.count, KNOWN};
    if (rel->kind == REL_PREVIOUS) return (Figure){.basis = UNKNOWN};
    if (rel->kind == REL_EXTRACT && rel->files.format == FORMAT_PARQUET)
        return (Figure){rel->files.list->parquet_rows, KNOWN};
    if (stage_has_run(d, stage)) return (Figure){meter->counts[ROWS_READ], MEASURED};
    return estimate(rel->notes->estimated_rows, rel->kind == REL_REMOTE ? UNKNOWN : ESTIMATED);
}

static bool keeps_every_row(const Rel *rel) {
    if (rel->kind == REL_SORT) return rel->fetch == FETCH_ALL && !rel->offset;
    return rel->kind <= REL_PROJECT || rel->kind == REL_WINDOW || rel->kind == REL_UNION;
}

// Skipping partitions, buckets or files has then done most of the filters' work.
static bool has_skipped(const Rel *rel) {
    const Notes *notes = rel->notes;
    if (rel->kind != REL_TABLE) return notes->skipped_files || notes->skipped_folders;
    return notes->scan.files.count < rel->table->files.count ||
           notes->scan.partitions < partition_count(rel->table) || notes->scan.kept_buckets;
}

static Figure rows_out_of(const Sketch *d, const Stage *stage, Figure rows, uint64_t first_rows) {
    const Rel *top = stage_rows(stage);
    const NodeProfile *profile = &d->measures->profiles[top->notes->number];
    if (profile->is_measured) return (Figure){profile->rows, MEASURED};
    // DuckDB may have stopped the scan early, or given it a join's keys to test.
    if (stage_has_run(d, stage) && rows.basis == KNOWN && rows.value &&
        scan_kind(stage->nodes.items[0]))
        rows.basis = ESTIMATED;
    EACH (each, stage->nodes) {
        const Rel *node = *each;
        if (node->notes->is_own_join && stage_has_run(d, stage) && !d->measures->fragments) {
            rows = (Figure){d->measures->sources[node->notes->number].rows, MEASURED};
        } else if (node->kind == REL_GROUP && !node->key_count) {
            rows = (Figure){1, KNOWN};
        } else if (rows.value && !keeps_every_row(node)) {
            bool is_done = node->kind == REL_FILTER && has_skipped(stage->nodes.items[0]);
            double taken = (double)rows.value;
            rows =
                estimate(is_done ? taken : guess_rows(node, taken, (double)first_rows), rows.basis);
        }
    }
    return rows;
}

// Without DuckDB's profile, only a source that does all of the stage's work has timed it.
static void put_seconds(const Sketch *d, const Stage *stage, json_t *object) {
    if (!stage_has_run(d, stage)) return;
    double seconds = 0;
    if (stage->write) {
        seconds = (double)d->measures->sinks[stage->inputs.items->outlet->number].nanoseconds / 1e9;
    } else if (d->measures->profiles[stage_rows(stage)->notes->number].is_measured) {
        EACH (node, stage->nodes) seconds += d->measures->profiles[(*node)->notes->number].seconds;
    } else if (!d->measures->fragments &&
               only_copies(&d->measures->plan->pipelines.items[stage->pipeline])) {
        seconds =
            (double)d->measures->sources[stage->nodes.items[0]->notes->number].nanoseconds / 1e9;
    } else {
        return;
    }
    EACH (edge, stage->inputs) {
        if (edge->outlet && !stage->write)
            seconds += (double)d->measures->sinks[edge->outlet->number].nanoseconds / 1e9;
    }
    json_object_set_new(object, "seconds",
                        json_pack("{sf ss}", "value", seconds, "basis", basis_names[MEASURED]));
}

static Figure rows_written(const Sketch *d, const Stage *stage, Figure rows, json_t *object) {
    if (stage->write->kind == WRITE_RESULT) return rows;
    if (!stage_has_run(d, stage)) return (Figure){.basis = UNKNOWN};
    const uint64_t *counts = d->measures->sinks[stage->inputs.items->outlet->number].counts;
    put_figure(object, "bytes_written", (Figure){counts[BYTES_WRITTEN], MEASURED});
    put_figure(object, "files_written", (Figure){counts[FILES_WRITTEN], MEASURED});
    return (Figure){counts[ROWS_WRITTEN], MEASURED};
}

static void put_reading(const Sketch *d, const Rel *rel, json_t *object) {
    uint64_t rejected = d->measures->sources[rel->notes->number].counts[ROWS_REJECTED];
    if (rejected) put_figure(object, "rows_rejected", (Figure){rejected, MEASURED});
    if (rel->kind == REL_TABLE || rel->kind == REL_EXTRACT)
        put_figure(object, "bytes_read", (Figure){stored_bytes(rel), KNOWN});
}

static Figure rows_on_edge(const Sketch *d, const Edge *edge, Figure sent) {
    bool is_metered = edge->outlet && (edge->outlet->write || !d->measures->fragments);
    if (is_metered && stage_has_run(d, &d->stages.items[edge->from]))
        return (Figure){d->measures->sinks[edge->outlet->number].rows, MEASURED};
    const Expr *condition = edge->outlet ? edge->outlet->condition : NULL;
    return condition ? estimate((double)sent.value * guess_share(condition), sent.basis) : sent;
}

// A sink that takes all of a stage's rows has counted them.
static Figure *count_at_sinks(const Sketch *d) {
    Figure *given = NEW_ARRAY(d->arena, Figure, d->stages.count);
    for (size_t i = 0; i < d->stages.count; i++) given[i].basis = UNKNOWN;
    EACH (stage, d->stages) {
        EACH (edge, stage->inputs) {
            if (edge->outlet && !edge->outlet->condition)
                given[edge->from] = rows_on_edge(d, edge, given[edge->from]);
        }
    }
    return given;
}

// DuckDB may filter a scan, so only a stage with inputs surely gives out all that it takes.
static bool passes_all(const Stage *stage) {
    EACH (node, stage->nodes) TRY(keeps_every_row(*node));
    return stage->inputs.count && !stage->write;
}

void add_figures(const Sketch *d, size_t first_edge) {
    Figure *given = count_at_sinks(d);
    json_t *edges = json_object_get(d->graph, "edges");
    EACH (stage, d->stages) {
        json_t *object = stage_json(d, stage);
        Figure taken = stage->inputs.count ? (Figure){0} : rows_of_leaf(d, stage);
        Figure *own = &given[stage - d->stages.items];
        uint64_t first_rows = 0;
        EACH (edge, stage->inputs) {
            Figure rows = rows_on_edge(d, edge, given[edge->from]);
            if (edge == stage->inputs.items) first_rows = rows.value;
            put_figure(json_array_get(edges, first_edge++), "rows", rows);
            taken = (Figure){MIN(taken.value + rows.value, (uint64_t)1e18),
                             MAX(taken.basis, rows.basis)};
        }
        if (own->basis == UNKNOWN)
            *own = stage->write ? rows_written(d, stage, taken, object)
                                : rows_out_of(d, stage, taken, first_rows);
        put_figure(object, "rows_in", taken.basis >= ESTIMATED && passes_all(stage) ? *own : taken);
        put_figure(object, "rows_out", *own);
        if (!stage->write) put_reading(d, stage->nodes.items[0], object);
        put_seconds(d, stage, object);
    }
}
