// The rules of slowly changing dimensions: reads a key's changes in order, and makes its versions.
// A table without versions has one, which a delete marks and a later row revives.
#include "load/key.h"

static bool is_versioned(const LoadColumn *column) { return column->scd == 2 || column->scd == 6; }
static Version *last_version(const Timeline *t) {
    return t->versions.count ? &t->versions.items[t->versions.count - 1] : NULL;
}

void timeline_resume(KeyWork *k, Timeline *t, RowList versions, int generation) {
    EACH (old, versions)
        APPEND(k->arena, &t->versions, (Version){row_copy(k, *old), *old, *old, generation});
    if (!versions.count) return;
    t->newest = versions.items[versions.count - 1];
    t->shared = row_copy(k, t->newest);
    t->generation = generation;
}

// A change says nothing of the columns that came after it.
static void share(KeyWork *k, Timeline *t, const Row *change, int generation) {
    if (!t->shared) {
        t->shared = row_copy(k, NULL);
        t->generation = -1;
    }
    EACH (column, k->load->design.columns) {
        bool is_first = column->generation > t->generation;
        if (column->generation > generation || (column->scd == 0 && !is_first)) continue;
        if (column->scd == 3 && !is_first && cells_differ(t->shared, change, column->slot))
            t->shared->cells[column->previous_slot] = t->shared->cells[column->slot];
        t->shared->cells[column->slot] = change->cells[column->slot];
    }
    t->generation = MAX(t->generation, generation);
    t->newest = change;
}

// Two stored versions never become one, since facts may point at both.
static bool opens_version(const Load *l, const Version *last, const Row *change, const Row *old,
                          int generation) {
    if (!design_has_versions(&l->design)) return false;
    if (!is_null(last->row, SLOT_TO) || (last->old && old)) return true;
    EACH (column, l->design.columns) {
        if (is_versioned(column) && column->generation <= MIN(generation, last->generation) &&
            cells_differ(last->row, change, column->slot))
            return true;
    }
    return false;
}

static void close_version(Version *version, const Row *change) {
    if (version && is_null(version->row, SLOT_TO))
        version->row->cells[SLOT_TO] = change->cells[SLOT_FROM];
}

static void apply_delete(const Load *l, Timeline *t, const Row *change) {
    bool removes = cell_of(change, SLOT_KIND) == KIND_REMOVE;
    close_version(last_version(t), change);
    t->removed |= removes;
    if (removes && l->design.scd != 4) *t = (Timeline){0};
}

void timeline_apply(KeyWork *k, Timeline *t, const Row *change, Row *old) {
    const Load *l = k->load;
    if (cell_of(change, SLOT_KIND) != KIND_ROW) {
        apply_delete(l, t, change);
        return;
    }
    int generation = (int)cell_of(change, SLOT_GENERATION);
    Version *last = last_version(t);
    share(k, t, change, generation);
    t->removed = false;
    if (!last || opens_version(l, last, change, old, generation)) {
        close_version(last, change);
        APPEND(k->arena, &t->versions, (Version){row_copy(k, NULL), NULL, change, -1});
        last = last_version(t);
        last->row->cells[SLOT_FROM] = change->cells[SLOT_FROM];
        EACH (slot, l->sequence) last->row->cells[*slot] = change->cells[*slot];
    }
    EACH (column, l->design.columns) {
        if (is_versioned(column) && column->generation > last->generation &&
            column->generation <= generation)
            last->row->cells[column->slot] = change->cells[column->slot];
    }
    last->generation = MAX(last->generation, generation);
    last->row->cells[SLOT_TO].null = true;
    if (old) last->old = old;
}

void timeline_finish(KeyWork *k, Timeline *t) {
    bool has_versions = design_has_versions(&k->load->design);
    EACH (version, t->versions) {
        Value *cells = version->row->cells;
        EACH (column, k->load->design.columns) {
            bool is_own = is_versioned(column) || column->is_lookup ||
                          (has_versions && column->is_sequence && !column->is_key);
            if (!is_own) cells[column->slot] = t->shared->cells[column->slot];
            if (column->scd == 3)
                cells[column->previous_slot] = t->shared->cells[column->previous_slot];
            if (column->scd != 6) continue;
            cells[column->current_slot] = last_version(t)->row->cells[column->slot];
            cells[column->previous_slot] = version > t->versions.items
                                               ? version[-1].row->cells[column->slot]
                                               : value_null(column->type);
        }
        set_cell(version->row, SLOT_IS_CURRENT, is_null(version->row, SLOT_TO));
        set_cell(version->row, SLOT_IS_INFERRED, false);
    }
}
