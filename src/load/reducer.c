// The sink of a keyed load: cuts the sorted rows into keys, and has each worked out.
#include "convert/collation.h"
#include "load/key.h"
#include "table/change/row_id.h"

struct Unchanged {
    _Atomic(uint64_t) **bits;  // For each of the target's files.
    atomic_int_fast64_t count;
};

static _Atomic(uint64_t) *word_for(const Unchanged *set, int64_t id) {
    return &set->bits[row_id_file(id)][row_id_place(id) / 64];
}
static uint64_t bit_for(int64_t id) { return (uint64_t)1 << row_id_place(id) % 64; }

static void note_rows(void *unchanged, const int64_t *ids, size_t count) {
    Unchanged *set = unchanged;
    int64_t fresh = 0;
    for (const int64_t *id = ids, *end = ids + count; id < end;) {
        int64_t first = *id;
        uint64_t bits = 0;
        for (; id < end && *id / 64 == first / 64; id++) bits |= bit_for(*id);
        fresh += __builtin_popcountll(
            bits & ~atomic_fetch_or_explicit(word_for(set, first), bits, memory_order_relaxed));
    }
    set->count += fresh;
}

TwinTest note_unchanged(Load *l, Unchanged **out) {
    DataFiles files = l->parts[TARGET].table->files;
    Unchanged *set = *out = NEW(l->arena, Unchanged);
    set->bits = NEW_ARRAY(l->arena, _Atomic(uint64_t) *, files.count);
    for (size_t i = 0; i < files.count; i++)
        set->bits[i] = NEW_ARRAY(l->arena, _Atomic(uint64_t), (size_t)files.items[i].rows / 64 + 1);
    return (TwinTest){.note = note_rows, .context = set};
}

typedef struct {
    Reducer reducer;  // First, so that `open` can find the rest.
    Load *load;
    Unchanged *unchanged;
    int64_t first_number;
    const Runtime *runtime;
    Ints slots;  // Of the batches' columns.
    Row blank;   // The values of the other slots.
} Recipe;

typedef struct {
    Sink sink;
    Recipe *recipe;
    KeyWork work;
    const Row *first;  // Of the key that is being gathered,
    size_t bytes;      // and the size of its rows.
} KeySink;

// A target's row comes once for each row of a snapshot that differs from it. If another equals it,
// that one counts too.
static void add_target_row(KeySink *s, Row *row) {
    KeyWork *k = &s->work;
    Unchanged *set = s->recipe->unchanged;
    int64_t id = cell_of(row, SLOT_ROW_ID);
    if (k->load->streamed_files && k->load->streamed_files[row_id_file(id)]) {
        k->streamed = row;
        APPEND(k->arena, &k->rows[BATCH], row_copy(k, row));
        return;
    }
    EACH (seen, set ? k->rows[TARGET] : (RowList){0}) {
        if (cell_of(*seen, SLOT_ROW_ID) == id) return;
    }
    APPEND(k->arena, &k->rows[TARGET], row);
    if (!set || !(*word_for(set, id) & bit_for(id))) return;
    set->count--;
    APPEND(k->arena, &k->rows[BATCH], row_copy(k, row));
}

static void add_row(KeySink *s, const Batch *batch, size_t at) {
    KeyWork *k = &s->work;
    Row *row = row_copy(k, &s->recipe->blank);
    for (size_t i = 0; i < batch->column_count; i++) {
        const Vector *column = &batch->columns[i];
        if (vector_is_null(column, at)) continue;
        // Filled in place: copying a whole value would have to wait for its parts to be stored.
        Value *cell = &row->cells[s->recipe->slots.items[i]];
        cell->null = false;
        if (type_has_cells(column->type)) {
            cell->text = str_copy(k->arena, vector_text(column, at));
            s->bytes += cell->text.len;
        } else if (type_is_real(column->type)) {
            cell->real = vector_get(column, at).real;
        } else {
            cell->integer = vector_integer(column, at);
        }
    }
    s->bytes += k->load->slot_types.count * sizeof(Value);
    Part origin = (Part)cell_of(row, SLOT_ORIGIN);
    if (origin == TARGET) {
        add_target_row(s, row);
    } else {
        APPEND(k->arena, &k->rows[origin], row);
    }
    k->load->has_batch |= origin == BATCH;
    if (!s->first) s->first = row;
}

static bool check_room(KeySink *s) {
    enum { SHARE_OF_MEMORY = 4 };
    KeyWork *k = &s->work;
    if (s->bytes <= s->recipe->runtime->memory_bytes / SHARE_OF_MEMORY) return true;
    budget_exhausted(str_format(k->arena, "the rows of the key %s", row_key_text(k, s->first)).ptr,
                     k->diag);
    return false;
}

static bool end_key(KeySink *s) {
    KeyWork *k = &s->work;
    k->load->counts.of[INSERTED] -= k->streamed != NULL;
    TRY((!k->streamed || remove_row(k, TARGET, k->streamed)) && (!s->first || reduce_key(k)));
    arena_reset(k->arena);
    *k = (KeyWork){.load = k->load, .arena = k->arena, .outbox = k->outbox, .diag = k->diag};
    s->first = NULL;
    s->bytes = 0;
    return true;
}

// The key's columns come first.
static bool has_same_key(const KeySink *s, const Batch *batch, size_t at) {
    Ints key = s->work.load->key;
    for (size_t i = 0; i < key.count; i++) {
        Value value = vector_get(&batch->columns[i], at);
        TRY(!collation_compare(&value, &s->first->cells[key.items[i]]));
    }
    return true;
}

static bool write_rows(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    KeySink *s = (KeySink *)sink;
    s->work.diag = diag;
    outbox_use_worker(s->work.outbox, worker);
    for (size_t at = 0; at < batch->rows; at++) {
        if (s->first && !has_same_key(s, batch, at)) TRY(end_key(s));
        add_row(s, batch, at);
        TRY(check_room(s));
    }
    return true;
}

static bool finish(Sink *sink, Diag *diag) {
    KeySink *s = (KeySink *)sink;
    Load *l = s->work.load;
    s->work.diag = diag;
    const Reducer *reducer = &s->recipe->reducer;
    TRY(end_key(s) && (reducer->is_helper || add_fixed_rows(&s->work)));
    int64_t unchanged = s->recipe->unchanged ? s->recipe->unchanged->count : 0;
    l->counts.of[UNCHANGED] += unchanged;
    l->live_keys += unchanged;
    l->has_batch |= unchanged > 0;
    return (reducer->spools.count || check_deletes(l, diag)) &&
           outbox_finish(s->work.outbox, sink, diag);
}

static Sink *open_sink(Reducer *reducer, Arena *arena, Sink **changers) {
    Recipe *recipe = (Recipe *)reducer;
    KeySink *s =
        CLONE(arena, (KeySink){.sink = {.write = write_rows, .finish = finish}, .recipe = recipe});
    s->work = (KeyWork){.load = recipe->load,
                        .arena = arena_open(arena),
                        .outbox = outbox_open(arena, recipe->load, changers)};
    return &s->sink;
}

static void wire_recipe(Wire *w, void *recipe) {
    Recipe *r = recipe;
    WIRE_STATIC(w, r->reducer.open);
    WIRE_STATIC(w, r->reducer.add_up);
    WIRE_STRUCT(Recipe, WIRE_OMIT(r->reducer), WIRE_POINTER(w, r->load, wire_load),
                WIRE_BY(r->unchanged, if (r->unchanged) wire_refuse(w, "a set of rows")),
                WIRE_NUMBER(w, r->first_number), WIRE_LOCAL(w, r->runtime, wire_end(w)->runtime),
                WIRE_AS(w, r->slots, wire_ints), WIRE_OMIT(r->blank));
    size_t slots = r->load ? r->load->slot_types.count : 0;
    WIRE_ARRAY(w, r->blank.cells, slots, wire_value);
}

static void add_up(Wire *w, Reducer *reducer) {
    const Recipe *recipe = (Recipe *)reducer;
    add_up_load(w, recipe->load, recipe->first_number);
}

static void take_slot(Recipe *recipe, Exprs *columns, int slot, const Expr *e) {
    Load *l = recipe->load;
    Value *blank = &recipe->blank.cells[slot];
    *blank = e && e->kind == EXPR_CONSTANT ? e->value : value_null(TYPE(NULL));
    blank->type = l->slot_types.items[slot];
    if (!e || (e->kind == EXPR_CONSTANT && !ints_contain(l->key, slot))) return;
    APPEND(l->arena, &recipe->slots, slot);
    APPEND(l->arena, columns, e);
}

static Ints patchable_columns(Load *l, const Table *table) {
    Ints columns = {0};
    for (int i = 0; i < (int)table->columns.count; i++) {
        if (table_takes_patches(table, (Ints){&i, 1, 1})) APPEND(l->arena, &columns, i);
    }
    return columns;
}

bool add_reducer(Load *l, Stream sorted, Unchanged *unchanged, const Reducer **out) {
    static const Portable portable = {sizeof(Recipe), wire_recipe};
    Binder *b = l->binder;
    Recipe *recipe = CLONE(
        l->arena, (Recipe){.reducer = {.open = open_sink, .portable = &portable, .add_up = add_up},
                           .load = l,
                           .unchanged = unchanged,
                           .first_number = l->design.next_number,
                           .runtime = b->environment->runtime,
                           .blank.cells = NEW_ARRAY(l->arena, Value, l->slot_types.count)});
    Exprs columns = {0};
    EACH (slot, l->key) take_slot(recipe, &columns, *slot, sorted.slots[*slot]);
    for (int slot = 0; slot < (int)l->slot_types.count; slot++) {
        if (!ints_contain(l->key, slot)) take_slot(recipe, &columns, slot, sorted.slots[slot]);
    }
    for (Part part = TARGET; part < PARTS; part++) {
        ChangeTarget change = {
            .target = {.store = b->environment->store, .table = l->parts[part].table},
            .transaction = b->transaction};
        if (!change.target.table) continue;
        change.patched_columns = l->parts[part].patched = patchable_columns(l, change.target.table);
        change.differing = l->parts[part].differing =
            NEW_ARRAY(l->arena, bool, change.target.table->columns.count);
        TRY(catalog_begin_insert(b->transaction, change.target.table, &change.target.insert,
                                 l->diag));
        APPEND(l->arena, &recipe->reducer.targets, change);
    }
    Rel *rows = rel_project(b->maker, sorted.rel, columns, (Fields){0});
    for (size_t i = 0; i < l->key.count; i++)
        APPEND(l->arena, &recipe->reducer.keys,
               b->language->key(&b->typer, field_expr(l->arena, rows->fields.items[i]), false));
    APPEND(l->arena, &b->job->writes,
           (Write){WRITE_REDUCED, l->pos, object_text(l->arena, l->parts[TARGET].name), rows,
                   .reducer = &recipe->reducer});
    *out = &recipe->reducer;
    return true;
}
