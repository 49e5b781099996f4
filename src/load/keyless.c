// A load with no KEY: appends its rows, but for those that it parks or drops.
#include "load/internal.h"

typedef struct {
    Summary summary;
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

static void wire_tally(Wire *w, void *tally) {
    Summary *summary = tally;
    WIRE_STATIC(w, summary->sink.write);
    WIRE_STATIC(w, summary->add_up);
}

static void add_up_fates(Wire *w, Summary *summary) {
    Tally *tally = (Tally *)summary;
    for (int i = 0; i < FATES; i++) {
        int64_t count = tally->fates[i];
        wire_total(w, &count);
        tally->fates[i] = count;
    }
}

// A row of the batch goes in if it is parked, and a parked row goes out if it is not.
static bool update_parked(Load *l, Stream s) {
    const Expr *parks = slot_equals(l, s, SLOT_FATE, FATE_PARK);
    RowChanges changes = {.old_row = stream_slot(l, s, SLOT_ROW_ID), .has_new_row = parks};
    changes.rows = stream_filter(l, s,
                                 expr_compare(l->arena, OP_EQUAL, true, parks,
                                              slot_equals(l, s, SLOT_ORIGIN, BATCH)))
                       .rel;
    TRY(stream_store(l, PARKED_ROWS, s, &changes.values) &&
        add_changes(l->binder, l->parts[PARKED_ROWS].table, changes, l->pos));
    return last_write(l)->uncounted = true;
}

// A file that comes again takes back the rows that it gave.
static bool note_files(Load *l, Stream s) {
    const Expr *is_kept = expr_not(l->arena, slot_equals(l, s, SLOT_FATE, FATE_DROP));
    s = stream_filter(l, s,
                      expr_logic(l->arena, EXPR_AND,
                                 EXPRS(l->arena, slot_equals(l, s, SLOT_ORIGIN, BATCH), is_kept)));
    return stream_insert(l, STATE, s);
}

bool run_keyless(Load *l, Stream s) {
    static const Portable portable = {sizeof(Tally), wire_tally};
    int64_t *counts = l->counts.of, parked_before = part_rows(l, PARKED_ROWS);
    Tally *tally = NEW(l->arena, Tally);
    tally->summary = (Summary){{.write = count_fates}, &portable, add_up_fates};
    TRY(lookups_join(l, &s) && (!l->parts[PARKED_ROWS].table || update_parked(l, s)) &&
        (l->def->source != FROM_NEW_FILES || note_files(l, s)));
    EACH (lookup, l->lookups) s.slots[lookup->slot] = lookup_number(l, lookup, s);
    if (s.slots[SLOT_FATE]->kind != EXPR_CONSTANT) {
        add_summary(l, s.rel, s.slots[SLOT_FATE], &tally->summary);
        s = stream_filter(l, s, slot_equals(l, s, SLOT_FATE, FATE_LOAD));
    }
    TRY(stream_insert(l, TARGET, s) && load_flush(l, &counts[INSERTED]));
    counts[PARKED] = tally->fates[FATE_PARK];
    counts[DROPPED] = tally->fates[FATE_DROP];
    l->unseen_rows = counts[INSERTED] + counts[PARKED] + counts[DROPPED] - parked_before;
    l->learned |= counts[INSERTED] || counts[PARKED] != parked_before;
    return true;
}
