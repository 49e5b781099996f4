// A load with no KEY: appends its rows, but for those that it parks or drops.
#include "load/internal.h"

typedef struct {
    Sink sink;
    atomic_int_fast64_t fates[FATES];
} Tally;

static bool count_fates(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order, (void)diag;
    int64_t counts[FATES] = {0};
    for (size_t row = 0; row < batch->rows; row++)
        counts[((const int32_t *)batch->columns->data)[row]]++;
    for (int i = 0; i < FATES; i++) ((Tally *)sink)->fates[i] += counts[i];
    return true;
}

static bool store_row(Load *l, Part part, Stream s, Exprs *out) {
    Binder *b = l->binder;
    const Shape *shape = &l->parts[part];
    for (size_t i = 0; i < shape->slots.count; i++) {
        int slot = shape->slots.items[i];
        const Expr *value = slot == NO_SLOT
                                ? expr_constant(l->arena, value_null(TYPE(NULL)), l->pos)
                                : stream_slot(l, s, slot);
        TRY(b->language->store(&b->typer, value, &shape->table->columns.items[i], l->pos,
                               PUSH(l->arena, out)));
    }
    return true;
}

// A row of the batch goes in if it is parked, and a parked row goes out if it is not.
static bool update_parked(Load *l, Stream s) {
    const Expr *parks = slot_equals(l, s, SLOT_FATE, FATE_PARK);
    RowChanges changes = {.old_row = stream_slot(l, s, SLOT_ROW_ID), .has_new_row = parks};
    changes.rows = stream_filter(l, s,
                                 expr_compare(l->arena, OP_EQUAL, true, parks,
                                              slot_equals(l, s, SLOT_ORIGIN, BATCH)))
                       .rel;
    return store_row(l, PARKED_ROWS, s, &changes.values) &&
           add_changes(l->binder, l->parts[PARKED_ROWS].table, changes, l->pos);
}

static int64_t row_count(const Table *table) {
    int64_t rows = 0;
    EACH (file, table ? table->files : (DataFiles){0}) rows += file->rows - file->deleted_rows;
    return rows;
}

bool run_keyless(Load *l, Stream s) {
    Binder *b = l->binder;
    const Table *target = l->parts[TARGET].table;
    int64_t *counts = l->counts.of, parked_before = row_count(l->parts[PARKED_ROWS].table), written;
    Tally *tally = NEW(l->arena, Tally);
    tally->sink = (Sink){.write = count_fates, .finish = sink_finish_nothing};
    TRY(lookups_join(l, &s));
    bool all_load = s.slots[SLOT_FATE]->kind == EXPR_CONSTANT;
    if (l->parts[PARKED_ROWS].table) {
        TRY(update_parked(l, s));
        b->job->writes.items[b->job->writes.count - 1].uncounted = true;
    }
    if (!all_load) add_sink(l, s.rel, s.slots[SLOT_FATE], &tally->sink);
    const Expr *orphan = expr_constant(l->arena, value_integer(TYPE(INT64), ORPHAN_NUMBER), l->pos);
    EACH (lookup, l->lookups)
        s.slots[lookup->slot] = expr_coalesce(
            l->arena, TYPE(INT64), EXPRS(l->arena, s.slots[lookup->found_slot], orphan), l->pos);
    if (!all_load) s = stream_filter(l, s, slot_equals(l, s, SLOT_FATE, FATE_LOAD));
    Exprs values = {0};
    TRY(store_row(l, TARGET, s, &values) &&
        add_insert(b, (TableTarget){.table = target},
                   project_as(b, s.rel, values.items, target->columns), l->pos) &&
        load_flush(l, &written));
    counts[INSERTED] = written;
    counts[PARKED] = tally->fates[FATE_PARK];
    counts[DROPPED] = tally->fates[FATE_DROP];
    l->unseen_rows = written + counts[PARKED] + counts[DROPPED] - parked_before;
    l->learned |= written || counts[PARKED] != parked_before;
    return true;
}
