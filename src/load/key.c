// One key, from its incoming rows to its rows in each table: numbers, lookups and counts.
#include "load/key.h"

typedef LIST(int64_t) Numbers;

typedef struct {
    KeyWork *work;
    RowList versions;  // Stored, in order, without the placeholder.
    Row *placeholder;  // The inferred member.
    Numbers freed;     // In the order that they go to new rows.
    size_t taken;
} Member;

static bool sort_stored(KeyWork *k, Member *m) {
    const Load *l = k->load;
    Part part = l->design.scd == 4 ? HISTORY : TARGET;
    if (k->rows[TARGET].count > 1 && (!design_has_versions(&l->design) || part == HISTORY) &&
        l->task == TASK_LOAD) {
        diag_set(k->diag, E_DUPLICATE_KEY, NOWHERE, "%.*s has several rows with the key %s",
                 STR_ARG(l->parts[TARGET].name.table), row_key_text(k, k->rows[TARGET].items[0]));
        diag_hint(k->diag, "Delete all but one, and run the load again.");
        return false;
    }
    EACH (row, k->rows[TARGET]) {
        if (cell_of(*row, SLOT_IS_INFERRED)) m->placeholder = *row;
    }
    EACH (row, k->rows[part]) {
        if (*row != m->placeholder) APPEND(k->arena, &m->versions, *row);
    }
    sort_versions(l, m->versions);
    return true;
}

static bool is_live(const KeyWork *k) {
    EACH (row, k->rows[TARGET]) {
        if (is_null(*row, SLOT_TO) && !cell_of(*row, SLOT_IS_INFERRED)) return true;
    }
    return false;
}

static void free_number(Member *m, const Row *row) {
    int64_t number = cell_of(row, SLOT_NUMBER);
    if (number > 0 && (!m->freed.count || m->freed.items[m->freed.count - 1] != number))
        APPEND(m->work->arena, &m->freed, number);
}

// Those that were freed before wait behind those freed now.
static void add_waiting_numbers(Member *m) {
    KeyWork *k = m->work;
    Row **turns = NEW_ARRAY(k->arena, Row *, k->rows[STATE].count);
    EACH (row, k->rows[STATE]) {
        size_t turn = (size_t)cell_of(*row, SLOT_GENERATION);
        if (cell_of(*row, SLOT_KIND) == KIND_FREED && turn < k->rows[STATE].count)
            turns[turn] = *row;
    }
    for (size_t turn = 0; turn < k->rows[STATE].count && turns[turn]; turn++)
        free_number(m, turns[turn]);
}

static void give_number(Member *m, Row *row, const Row *old) {
    Design *design = &m->work->load->design;
    if (!design_counts_keys(design)) return;
    set_cell(row, SLOT_NUMBER,
             old && !is_null(old, SLOT_NUMBER) ? cell_of(old, SLOT_NUMBER)
             : m->taken < m->freed.count       ? m->freed.items[m->taken++]
                                               : design->next_number++);
}

static bool keep_waiting_numbers(Member *m, const Row *any) {
    KeyWork *k = m->work;
    for (size_t i = m->taken; i < m->freed.count; i++) {
        Row *row = row_copy(k, NULL), *old = NULL;
        EACH (stored, k->rows[STATE]) {
            if (cell_of(*stored, SLOT_KIND) == KIND_FREED &&
                cell_of(*stored, SLOT_NUMBER) == m->freed.items[i])
                old = *stored;
        }
        EACH (slot, k->load->key) row->cells[*slot] = (old ? old : any)->cells[*slot];
        set_cell(row, SLOT_KIND, KIND_FREED);
        set_cell(row, SLOT_NUMBER, m->freed.items[i]);
        set_cell(row, SLOT_GENERATION, (int64_t)(i - m->taken));
        TRY(put_row(k, STATE, row, old));
    }
    return !k->load->parts[STATE].table || sweep(k, STATE);
}

static bool looks_alike(const Load *l, const Lookup *lookup, const Row *a, const Row *b) {
    TRY(b && cell_of(b, SLOT_KIND) != KIND_MARK && cell_of(b, SLOT_KIND) != KIND_REMOVE);
    EACH (slot, lookup->using) TRY(ints_contain(l->key, *slot) || !cells_differ(a, b, *slot));
    return true;
}

// Every row that reached the reducer has been looked up, and one of them has this row's values.
static const Row *looked_up_like(const KeyWork *k, const Lookup *lookup, const Row *row,
                                 const Row *likely) {
    if (looks_alike(k->load, lookup, row, likely)) return likely;
    for (int origin = BATCH; origin >= TARGET; origin--) {
        EACH (other, k->rows[origin]) {
            if (looks_alike(k->load, lookup, row, *other)) return *other;
        }
    }
    return NULL;
}

// A row keeps its member until the values that found it change.
static void give_members(const KeyWork *k, Row *row, const Row *old, const Row *likely) {
    EACH (lookup, k->load->lookups) {
        bool keeps = old && looks_alike(k->load, lookup, row, old) && !is_null(old, lookup->slot) &&
                     cell_of(old, lookup->slot) != ORPHAN_NUMBER;
        const Row *giver = keeps ? old : looked_up_like(k, lookup, row, likely);
        int slot = keeps ? lookup->slot : lookup->found_slot;
        set_cell(row, lookup->slot,
                 giver && !is_null(giver, slot) ? cell_of(giver, slot) : ORPHAN_NUMBER);
    }
}

// A new version is set against one that a REMOVE took, as the two may be all but equal.
static Row *next_removed(const Member *m, size_t *passed) {
    while (*passed < m->versions.count && m->versions.items[*passed]->kept) ++*passed;
    return *passed < m->versions.count ? m->versions.items[*passed] : NULL;
}

static bool put_versions(Member *m, Timeline *t) {
    KeyWork *k = m->work;
    if (m->placeholder && !t->versions.count) m->placeholder->kept = true;
    if (m->placeholder && t->versions.count) t->versions.items[0].old = m->placeholder;
    EACH (version, t->versions) {
        if (version->old) version->old->kept = true;
    }
    EACH (old, m->versions) {
        if (!(*old)->kept) free_number(m, *old);
    }
    add_waiting_numbers(m);
    size_t passed = 0;
    EACH (version, t->versions) {
        give_number(m, version->row, version->old);
        give_members(k, version->row, version->old, version->opener);
        TRY(put_row(k, TARGET, version->row,
                    version->old ? version->old : next_removed(m, &passed)));
    }
    return true;
}

// Type 4: the versions go to the history, and the last of them to the target, under one number.
static bool put_with_history(Member *m, Timeline *t) {
    KeyWork *k = m->work;
    Row *old = k->rows[TARGET].count ? k->rows[TARGET].items[0] : NULL;
    add_waiting_numbers(m);
    if (m->placeholder) m->placeholder->kept = true;
    if (!t->versions.count) return true;
    Row *row = row_copy(k, t->versions.items[t->versions.count - 1].row);
    give_number(m, row, old ? old : m->versions.count ? m->versions.items[0] : NULL);
    EACH (version, t->versions) {
        version->row->cells[SLOT_NUMBER] = row->cells[SLOT_NUMBER];
        give_members(k, version->row, version->old, version->opener);
        TRY(put_row(k, HISTORY, version->row, version->old));
    }
    if (t->removed) return true;
    EACH (slot, k->load->sequence) row->cells[*slot] = t->shared->cells[*slot];
    give_members(k, row, old, t->newest);
    return put_row(k, TARGET, row, old);
}

static Row *any_row(const KeyWork *k) {
    int origin = BATCH;
    while (!k->rows[origin].count) origin--;
    return k->rows[origin].items[0];
}

static bool load_key(KeyWork *k, Member *m) {
    Load *l = k->load;
    RowList incoming = {0};
    bool was_live = is_live(k);
    TRY(take_incoming(k, &incoming));
    if (l->def->source == FROM_SNAPSHOT && !k->rows[BATCH].count && was_live &&
        l->def->on_delete != DELETE_IGNORE) {
        APPEND(k->arena, &incoming, row_copy(k, NULL));
        set_cell(incoming.items[0], SLOT_KIND,
                 l->def->on_delete == DELETE_REMOVE ? KIND_REMOVE : KIND_MARK);
    }
    l->live_keys += was_live;
    if (!incoming.count &&
        !(l->lacks_numbers && m->versions.count && is_null(m->versions.items[0], SLOT_NUMBER)))
        return true;
    Timeline t;
    TRY(replay(k, incoming, m->versions, &t));
    timeline_finish(k, &t);
    k->stands = t.newest && cell_of(t.newest, SLOT_ORIGIN) == TARGET;
    TRY((l->design.scd == 4 ? put_with_history(m, &t) : put_versions(m, &t)) && sweep(k, TARGET) &&
        sweep(k, HISTORY) && keep_waiting_numbers(m, any_row(k)));
    bool lives = t.versions.count && is_null(t.versions.items[t.versions.count - 1].row, SLOT_TO);
    l->counts.of[lives != was_live ? (lives ? INSERTED : DELETED)
                 : k->differs      ? UPDATED
                                   : UNCHANGED] += incoming.count > 0;
    return true;
}

static Row *blank_member(KeyWork *k, bool is_inferred) {
    Row *row = row_copy(k, NULL);
    set_cell(row, SLOT_IS_CURRENT, true);
    set_cell(row, SLOT_IS_INFERRED, is_inferred);
    return row;
}

static bool infer_key(KeyWork *k, Member *m) {
    Row *row = blank_member(k, true), *first = k->rows[BATCH].items[0];
    EACH (other, k->rows[BATCH]) take_first_spelling(k->load, first, *other);
    EACH (slot, k->load->key) row->cells[*slot] = first->cells[*slot];
    EACH (stored, k->rows[STATE]) (*stored)->kept = cell_of(*stored, SLOT_KIND) != KIND_FREED;
    add_waiting_numbers(m);
    give_number(m, row, m->versions.count ? m->versions.items[0] : NULL);
    return k->rows[TARGET].count || (put_row(k, TARGET, row, NULL) && keep_waiting_numbers(m, row));
}

static bool free_key(KeyWork *k, Member *m) {
    EACH (old, m->versions) free_number(m, *old);
    if (m->placeholder) free_number(m, m->placeholder);
    add_waiting_numbers(m);
    return keep_waiting_numbers(m, any_row(k));
}

bool reduce_key(KeyWork *k) {
    static bool (*const tasks[])(KeyWork *, Member *) = {
        [TASK_LOAD] = load_key, [TASK_INFER] = infer_key, [TASK_FREE] = free_key};
    Member m = {.work = k};
    return sort_stored(k, &m) && tasks[k->load->task](k, &m);
}

bool add_fixed_rows(KeyWork *k) {
    static const int numbers[] = {ORPHAN_NUMBER, NULL_KEY_NUMBER};
    const Design *design = &k->load->design;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!k->load->lacks_fixed_row[i]) continue;
        Row *row = blank_member(k, false);
        set_cell(row,
                 design->is_calendar ? design_column(design, design->surrogate)->slot : SLOT_NUMBER,
                 numbers[i]);
        if (put_row(k, TARGET, row, NULL)) continue;
        if (k->diag->code == E_NULL_VALUE)
            diag_hint(k->diag,
                      "The fixed rows -1 and -9 of a SURROGATE KEY are null in every other column, "
                      "so let it hold NULL.");
        return false;
    }
    return true;
}
