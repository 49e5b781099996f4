// Puts one key's incoming changes in order, among those that are remembered.
#include "convert/tsql_time.h"
#include "load/key.h"

static bool is_delete(const Row *change) {
    return cell_of(change, SLOT_KIND) == KIND_MARK || cell_of(change, SLOT_KIND) == KIND_REMOVE;
}

void take_first_spelling(const Load *l, Row *kept, const Row *other) {
    int order = 0;
    EACH (slot, l->key)
        order = order ? order : value_compare(&other->cells[*slot], &kept->cells[*slot]);
    if (order >= 0) return;
    EACH (slot, l->key) kept->cells[*slot] = other->cells[*slot];
}

static const LoadColumn *first_difference(const Load *l, const Row *a, const Row *b) {
    EACH (column, l->design.columns) {
        if (!column->is_key && !column->is_sequence && !column->is_lookup &&
            cells_differ(a, b, column->slot))
            return column;
    }
    return NULL;
}

static bool collapse(KeyWork *k, Row *kept, const Row *twin) {
    const LoadColumn *column = first_difference(k->load, kept, twin);
    take_first_spelling(k->load, kept, twin);
    if (!column) return true;
    diag_set(k->diag, E_DUPLICATE_KEY, NOWHERE, "two rows have the key %s%s, but differ in '%.*s'",
             row_key_text(k, kept), k->load->sequence.count ? " and the same sequence" : "",
             STR_ARG(column->name));
    diag_hint(k->diag,
              "Add a column that orders them to SEQUENCE BY, or one that tells them apart to KEY.");
    return false;
}

// A row that is parked again keeps its place.
static bool park(KeyWork *k, const Row *row) {
    k->load->counts.of[PARKED]++;
    EACH (old, k->rows[PARKED_ROWS]) {
        if (!(*old)->kept && !rows_compare(row, *old, k->load->sequence))
            return put_row(k, PARKED_ROWS, row, *old);
    }
    return put_row(k, PARKED_ROWS, row, NULL);
}

// Other statements may write to the table of parked rows.
static bool check_parked(KeyWork *k, const Row *row) {
    EACH (column, k->load->design.columns) {
        if ((column->is_key || column->is_sequence) && is_null(row, column->slot))
            return FAIL(k->diag, E_NULL_VALUE, NOWHERE,
                        "cannot load a row of %.*s whose '%.*s' is null",
                        STR_ARG(k->load->parts[PARKED_ROWS].name.table), STR_ARG(column->name));
    }
    return true;
}

bool take_incoming(KeyWork *k, RowList *out) {
    Load *l = k->load;
    RowList all = {0}, distinct = {0};
    EACH (row, k->rows[BATCH]) {
        if (!is_delete(*row) || l->def->on_delete != DELETE_IGNORE) APPEND(k->arena, &all, *row);
    }
    EACH (row, k->rows[PARKED_ROWS]) {
        if (cell_of(*row, SLOT_KIND) == KIND_REPLACED) continue;
        TRY(check_parked(k, *row));
        APPEND(k->arena, &all, row_copy(k, *row));
    }
    sort_changes(l, all);
    EACH (row, all) {
        Row *before = distinct.count ? distinct.items[distinct.count - 1] : NULL;
        if (before && !compare_changes(l, before, *row)) {
            TRY(collapse(k, before, *row));
        } else {
            APPEND(k->arena, &distinct, *row);
        }
    }
    EACH (row, distinct) {
        Fate fate = (Fate)cell_of(*row, SLOT_FATE);
        set_cell(*row, SLOT_GENERATION, l->design.generation);
        l->counts.of[DROPPED] += fate == FATE_DROP;
        if (fate == FATE_PARK) TRY(park(k, *row));
        if (fate == FATE_LOAD) APPEND(k->arena, out, *row);
    }
    return sweep(k, PARKED_ROWS);
}

static Row *state_of_kind(const KeyWork *k, Kind kind) {
    EACH (row, k->rows[STATE]) {
        if (cell_of(*row, SLOT_KIND) == kind) return *row;
    }
    return NULL;
}

// A row and its delete have been loaded before if they left the key as it is.
static bool is_repeated(const KeyWork *k, RowList incoming, const Timeline *t) {
    TRY(incoming.count == 2 && t->newest && !is_null(t->newest, SLOT_TO) &&
        t->generation == k->load->design.generation);
    EACH (column, k->load->design.columns)
        TRY(column->is_lookup || column->scd == 0 ||
            !cells_differ(incoming.items[0], t->newest, column->slot));
    return true;
}

// With no sequence the later run wins, so the stored rows are all that it needs.
static bool continue_stored(KeyWork *k, RowList incoming, RowList versions, Timeline *t) {
    const Load *l = k->load;
    Row *known = state_of_kind(k, KIND_KNOWN);
    timeline_resume(k, t, versions, known ? (int)cell_of(known, SLOT_GENERATION) : 0);
    t->removed = l->design.scd == 4 &&
                 (!k->rows[TARGET].count || cell_of(k->rows[TARGET].items[0], SLOT_IS_INFERRED));
    for (size_t i = is_repeated(k, incoming, t); i < incoming.count; i++) {
        set_cell(incoming.items[i], SLOT_FROM, l->time_us);
        timeline_apply(k, t, incoming.items[i], NULL);
    }
    if (!t->versions.count || !t->generation) return true;
    assert(t->newest);
    Row *note = row_copy(k, NULL);
    EACH (slot, l->key) note->cells[*slot] = (known ? known : t->newest)->cells[*slot];
    set_cell(note, SLOT_KIND, KIND_KNOWN);
    set_cell(note, SLOT_GENERATION, t->generation);
    return put_row(k, STATE, note, known);
}

typedef struct {
    Row *row;
    Row *stored;   // In the state table.
    bool unsaved;  // It stands for the target's own row.
} Logged;
typedef LIST(Logged) Log;

// A plain table's row is its own newest change, and it stands as it is: hand edits too.
static Log remembered(KeyWork *k, RowList versions) {
    const Load *l = k->load;
    Log log = {0};
    RowList stored = {0};
    Row *own = l->is_plain && versions.count ? row_copy(k, versions.items[0]) : NULL;
    bool is_marked = own && !is_null(own, SLOT_TO);
    EACH (row, k->rows[STATE]) {
        if (cell_of(*row, SLOT_KIND) <= KIND_REMOVE &&
            (!own || (is_marked && compare_changes(l, own, *row) < 0)))
            APPEND(k->arena, &stored, *row);
    }
    sort_changes(l, stored);
    if (own) APPEND(k->arena, &log, (Logged){own, NULL, true});
    if (is_marked && !stored.count) {
        Row *mark = row_copy(k, own);
        set_cell(mark, SLOT_KIND, KIND_MARK);
        mark->cells[SLOT_FROM] = own->cells[SLOT_TO];
        APPEND(k->arena, &log, (Logged){mark, NULL, true});
    }
    EACH (row, stored) APPEND(k->arena, &log, (Logged){*row, *row, false});
    return log;
}

// Its sequence's time; else that of the change that it corrects or comes before; else the run's.
static void date_change(const Load *l, Row *change, const Logged *next) {
    const Value *first = &change->cells[l->sequence.items[0]];
    if (tsql_is_dated(first->type)) {
        set_cell(change, SLOT_FROM, moment_utc(tsql_moment(first)));
    } else {
        set_cell(
            change, SLOT_FROM,
            next && !is_null(next->row, SLOT_FROM) ? cell_of(next->row, SLOT_FROM) : l->time_us);
    }
}

static Log merge_changes(KeyWork *k, Log old, RowList incoming) {
    const Load *l = k->load;
    Log log = {0};
    size_t taken = 0;
    EACH (change, incoming) {
        while (taken < old.count && compare_changes(l, old.items[taken].row, *change) < 0)
            APPEND(k->arena, &log, old.items[taken++]);
        const Logged *next = old.items && taken < old.count ? &old.items[taken] : NULL;
        bool corrects = next && !compare_changes(l, next->row, *change);
        date_change(l, *change, next);
        if (corrects) take_first_spelling(l, *change, old.items[taken++].row);
        APPEND(k->arena, &log, (Logged){*change, corrects ? next->stored : NULL, false});
    }
    while (taken < old.count) APPEND(k->arena, &log, old.items[taken++]);
    return log;
}

// What came before a REMOVE is forgotten. A plain table needs only the deletes after its row.
static bool remember(KeyWork *k, Log log) {
    const Load *l = k->load;
    size_t first = 0;
    for (size_t i = 0; i < log.count; i++) {
        if (cell_of(log.items[i].row, SLOT_KIND) == KIND_REMOVE && l->design.scd != 4) first = i;
        if (l->is_plain && !is_delete(log.items[i].row)) first = i + 1;
    }
    for (size_t i = first; i < log.count; i++) {
        if (!log.items[i].unsaved) TRY(put_row(k, STATE, log.items[i].row, log.items[i].stored));
    }
    return true;
}

bool replay(KeyWork *k, RowList incoming, RowList versions, Timeline *out) {
    const Load *l = k->load;
    *out = (Timeline){0};
    if (!l->sequence.count) return continue_stored(k, incoming, versions, out);
    Log log = merge_changes(k, remembered(k, versions), incoming);
    Row **old = versions.items, **end = old ? old + versions.count : NULL;
    bool has_versions = design_has_versions(&l->design);
    EACH (change, log) {
        while (has_versions && old < end && compare_changes(l, *old, change->row) < 0) old++;
        timeline_apply(
            k, out, change->row,
            has_versions && old < end && !compare_changes(l, *old, change->row) ? *old : NULL);
    }
    if (!has_versions && out->versions.count && old < end) out->versions.items[0].old = *old;
    return remember(k, log);
}
