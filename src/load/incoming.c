// The rows that a run tries to load: the batch, and those that earlier runs parked.
#include "load/internal.h"

// The stored rows that this run may read again.
static bool overlap(Load *l, Stream *out) {
    Binder *b = l->binder;
    Stream stored[2];
    const Expr *column, *start, *test;
    int slot = l->sequence.items[0];
    Type type = l->slot_types.items[slot];
    TRY(stream_of_part(l, TARGET, &stored[0]) && stream_of_part(l, PARKED_ROWS, &stored[1]) &&
        watermark_in(l, l->read, &column) && watermark_start(l, column->type, &start));
    if (start && stored[0].rel) {
        // Rounded as the rows were, where that could put one below it.
        if (!tsql_has_length(type) && !type_is_integer(start->type))
            TRY(bind_assign(b, start, type, l->pos, &start));
        TRY(b->language->compare(&b->typer, OP_GREATER_EQUAL, stored[0].slots[slot], start, l->pos,
                                 &test));
        stored[0] = stream_filter(l, stored[0], test);
    }
    *out = stream_union(l, stored, 2);
    return true;
}

static Stream surplus(Load *l, Stream of, Stream over) {
    Ints slots = source_slots(l);
    Rels inputs = {0};
    APPEND(l->arena, &inputs, stream_pick(l, of, slots));
    APPEND(l->arena, &inputs, stream_pick(l, over, slots));
    return stream_over(l, rel_set(l->binder->maker, REL_EXCEPT, inputs), slots);
}

// A row that was stored before a column came is null there, and is known by the first columns.
static Stream drop_widened(Load *l, Stream unseen, Stream unmatched) {
    int newest = 0;
    Ints first = {0};
    EACH (column, l->design.columns) newest = MAX(newest, column->generation);
    if (!newest) return unseen;
    EACH (column, l->design.columns) {
        if (column->generation == newest)
            unmatched =
                stream_filter(l, unmatched, expr_is_null(l->arena, unmatched.slots[column->slot]));
        if (!column->generation && !column->is_lookup) APPEND(l->arena, &first, column->slot);
    }
    return stream_pair_off(l, unseen, unmatched, first, UNPAIRED);
}

// With no key, a row that is read again is known by all its values, and equal rows are counted.
// Only rows with a stored watermark value are compared.
static bool drop_seen(Load *l, Stream *batch) {
    Stream stored, doubtful = *batch, sure = *batch, marks;
    const Expr *on;
    TRY(overlap(l, &stored));
    if (!stored.rel) return true;
    marks = stream_copy(l, stored, l->sequence);
    TRY(stream_semi_join(l, &doubtful, stored, l->sequence) &&
        streams_match(l, sure, marks, l->sequence, &on));
    sure.rel = join_on(l->binder, JOIN_LEFT_ANTI, sure.rel, marks.rel, on);
    Stream unseen = surplus(l, doubtful, stored);
    unseen.slots[SLOT_ORIGIN] = batch->slots[SLOT_ORIGIN];
    unseen.slots[SLOT_KIND] = batch->slots[SLOT_KIND];
    unseen = drop_widened(l, unseen, surplus(l, stored, doubtful));
    *batch = stream_union(l, (Stream[]){sure, unseen}, 2);
    return true;
}

// With a sequence a delete comes after the parked row, and so does not replace it.
static bool mark_replaced(Load *l, Stream batch, Stream *parked) {
    Ints slots = {0};
    EACH (slot, l->key) APPEND(l->arena, &slots, *slot);
    EACH (slot, l->sequence) APPEND(l->arena, &slots, *slot);
    if (l->sequence.count || l->def->on_delete == DELETE_IGNORE)
        batch = stream_filter(l, batch, slot_equals(l, batch, SLOT_KIND, KIND_ROW));
    Stream both[2] = {*parked, stream_project(l, *parked)}, later = stream_project(l, batch);
    const Expr *on;
    TRY(stream_semi_join(l, &both[1], batch, slots) &&
        streams_match(l, both[0], later, slots, &on));
    both[0].rel = join_on(l->binder, JOIN_LEFT_ANTI, both[0].rel, later.rel, on);
    both[1].slots[SLOT_KIND] = number_expr(l, KIND_REPLACED);
    *parked = stream_union(l, both, 2);
    return true;
}

bool incoming_rows(Load *l, Stream batch, Stream *out) {
    Stream parked;
    TRY(stream_of_part(l, PARKED_ROWS, &parked));
    if (!l->key.count && l->sequence.count) TRY(drop_seen(l, &batch));
    if (parked.rel) {
        bool is_snapshot = l->def->source == FROM_SNAPSHOT;
        parked.slots[SLOT_KIND] = number_expr(l, is_snapshot ? KIND_REPLACED : KIND_ROW);
        if (l->key.count && !is_snapshot) TRY(mark_replaced(l, batch, &parked));
    }
    *out = stream_union(l, (Stream[]){batch, parked}, 2);
    return true;
}
