// A large batch is mostly new keys, each once. Such a row needs no sort and no reducer: it streams
// into the target on all threads. If its key comes again, the reducer takes it back out.
#include "load/internal.h"
#include "load/sightings.h"

enum { LEAST_EXPECTED_ROWS = 20000, MOST_STORED_FOR_EACH = 16 };

// Surrogate numbers go in the order of the key, and the other exceptions write to a second table.
bool new_keys_can_stream(const Load *l) {
    const Design *d = &l->design;
    TRY(d->key.count && !d->surrogate.len && d->scd != 4 && !is_on_cluster(l));
    TRY(l->is_plain || (!d->sequence.count && !d->generation));
    int64_t stored = 0;
    for (Part part = TARGET; part < PARTS; part++) stored += part_rows(l, part);
    TRY(l->def->source != FROM_SNAPSHOT || !stored);
    return l->expected_rows >= MAX(LEAST_EXPECTED_ROWS, (double)stored / MOST_STORED_FOR_EACH);
}

static const Expr *is_first_sight(Load *l, const Function *sightings, Stream s) {
    Exprs key = {0};
    EACH (slot, l->key) APPEND(l->arena, &key, s.slots[*slot]);
    return expr_call(l->arena, sightings, TYPE(BOOL), key, l->pos);
}

static bool take_nothing(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)sink, (void)worker, (void)batch, (void)order, (void)diag;
    return true;
}

static bool note_stored_keys(Load *l, const Function *sightings) {
    for (Part part = TARGET; part < PARTS; part++) {
        Stream stored;
        TRY(stream_of_part(l, part, &stored));
        if (stored.rel)
            add_sink(l, stored.rel, is_first_sight(l, sightings, stored),
                     CLONE(l->arena, (Sink){.write = take_nothing}));
    }
    return load_flush(l, NULL);
}

// What the timeline makes of a key's one change.
static Stream as_first_versions(Load *l, Stream changes) {
    Stream s = stream_new(l, changes.rel);
    EACH (column, l->design.columns) {
        s.slots[column->slot] = changes.slots[column->slot];
        if (column->current_slot) s.slots[column->current_slot] = changes.slots[column->slot];
    }
    EACH (lookup, l->lookups) s.slots[lookup->slot] = lookup_number(l, lookup, changes);
    s.slots[SLOT_FROM] =
        expr_constant(l->arena, value_integer(TYPE(TIMESTAMP), l->time_us), l->pos);
    s.slots[SLOT_IS_CURRENT] = expr_bool(l->arena, true);
    return s;
}

static Ints batch_slots(Load *l) {
    Ints slots = source_slots(l);
    APPEND(l->arena, &slots, SLOT_KIND);
    return slots;
}

static bool split_batch(Load *l, const Function *sightings) {
    Stream s;
    TRY(source_batch(l, &s) && watermark_measure(l) && lookups_join(l, &s));
    const Expr *loads = expr_logic(l->arena, EXPR_AND,
                                   EXPRS(l->arena, slot_equals(l, s, SLOT_KIND, KIND_ROW),
                                         slot_equals(l, s, SLOT_FATE, FATE_LOAD)));
    const Expr *is_new = rel_extend(
        l->binder->maker, &s.rel,
        expr_case(
            l->arena, TYPE(BOOL),
            EXPRS(l->arena, loads, is_first_sight(l, sightings, s), expr_bool(l->arena, false)),
            l->pos));
    Stream rest = stream_filter(l, s, expr_not(l->arena, is_new));
    return stage_write(l, STAGE_REST, stream_pick(l, rest, batch_slots(l))) &&
           stream_insert(l, TARGET, as_first_versions(l, stream_filter(l, s, is_new))) &&
           load_flush(l, &l->counts.of[INSERTED]);
}

static void mark_streamed_files(Load *l, Strs earlier) {
    DataFiles files = l->parts[TARGET].table->files;
    l->streamed_files = NEW_ARRAY(l->arena, bool, files.count);
    for (size_t i = 0; i < files.count; i++) {
        l->streamed_files[i] = true;
        EACH (path, earlier) l->streamed_files[i] &= !str_equal(*path, files.items[i].path);
    }
}

bool new_keys_stream(Load *l, Stream *rest) {
    Strs earlier = {0};
    EACH (file, l->parts[TARGET].table->files)
        APPEND(l->arena, &earlier, str_copy(l->arena, file->path));
    Arena *arena = arena_open(l->arena);
    const Function *sightings = sightings_open(arena, l->host->environment->runtime);
    TRY(note_stored_keys(l, sightings) && split_batch(l, sightings));
    if (!l->host->only_plans) arena_close(arena);
    l->learned |= l->counts.of[INSERTED] > 0;
    mark_streamed_files(l, earlier);
    Rel *rows;
    TRY(stage_read(l, STAGE_REST, &rows));
    bool is_done = !rows->table->files.count && !part_rows(l, PARKED_ROWS) && !l->host->only_plans;
    *rest = is_done ? (Stream){0} : stream_over(l, rows, batch_slots(l));
    if (!is_done) rest->slots[SLOT_ORIGIN] = number_expr(l, BATCH);
    return true;
}
