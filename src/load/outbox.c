// Gathers the rows that change into batches, for each table's changer.
#include "convert/tsql_time.h"
#include "load/key.h"

typedef struct {
    Sink *changer;  // Null for the tray of doubts.
    Batch batch;
    Arena *texts;
    bool *as_is;  // For each of the table's columns, whether it has a slot of its own type.
} Tray;

struct Outbox {
    Load *load;
    Tray trays[PARTS], doubtful;
    Doubts *doubts;
    bool sent[BATCH_ROWS];  // For each doubtful row, whether the changer gets it anyway.
    bool *orders;           // For each slot, whether it is in the sequence alone,
    bool *unread;           // and whether the target's rows come without it.
    int worker;
};

static Tray tray_for(Arena *arena, const Load *l, Part part, Sink *changer) {
    const Table *table = l->parts[part].table;
    size_t count = CHANGE_NEW_VALUES + table->columns.count;
    Vector *columns = NEW_ARRAY(arena, Vector, count);
    columns[CHANGE_OLD_ROW] = vector_new(arena, NULLABLE(INT64), BATCH_ROWS);
    columns[CHANGE_HAS_NEW_ROW] = vector_new(arena, TYPE(BOOL), BATCH_ROWS);
    bool *as_is = NEW_ARRAY(arena, bool, table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++) {
        Type type = table->columns.items[i].type;
        int slot = l->parts[part].slots.items[i];
        columns[CHANGE_NEW_VALUES + i] = vector_new(arena, type, BATCH_ROWS);
        as_is[i] = slot != NO_SLOT && type_same(l->slot_types.items[slot], type);
    }
    return (Tray){changer, {columns, count, 0}, arena_open(arena), as_is};
}

Outbox *outbox_open(Arena *arena, Load *l, Sink **changers) {
    Outbox *outbox = CLONE(arena, (Outbox){.load = l,
                                           .orders = NEW_ARRAY(arena, bool, l->slot_types.count),
                                           .unread = NEW_ARRAY(arena, bool, l->slot_types.count)});
    EACH (column, l->design.columns)
        outbox->orders[column->slot] = column->is_sequence && !column->is_key;
    for (Part part = TARGET; part < PARTS; part++) {
        if (l->parts[part].table) outbox->trays[part] = tray_for(arena, l, part, *changers++);
    }
    if (!l->unread.count) return outbox;
    EACH (place, l->unread) {
        outbox->unread[l->parts[TARGET].slots.items[*place]] = true;
        l->parts[TARGET].differing[*place] = true;
    }
    outbox->doubtful = tray_for(arena, l, TARGET, NULL);
    outbox->doubts = doubts_open(arena, l, outbox->trays[TARGET].changer);
    return outbox;
}

void outbox_use_worker(Outbox *outbox, int worker) { outbox->worker = worker; }

static bool empty_tray(Outbox *outbox, Tray *tray, Diag *diag) {
    if (!tray->batch.rows) return true;
    TRY(tray->changer
            ? tray->changer->write(tray->changer, outbox->worker, &tray->batch,
                                   (Order){.split = NO_ORDER}, diag)
            : doubts_add(outbox->doubts, outbox->worker, &tray->batch, outbox->sent, diag));
    for (size_t i = 0; i < tray->batch.column_count; i++)
        memset(tray->batch.columns[i].valid, 0xFF, BATCH_ROWS / 8);
    tray->batch.rows = 0;
    arena_reset(tray->texts);
    return true;
}

// A table that a user made may have narrower types for the generated columns.
static bool fit(Value *value, Type type) {
    if (value->null) return type.nullable;
    if (type_same(value->type, type)) return true;
    if (value->type.kind == TYPE_TIMESTAMP)
        return tsql_from_moment(tsql_moment(value), type, NULL, value);
    return value->integer >= tsql_least(type) && value->integer <= tsql_most(type);
}

static bool value_for(KeyWork *k, const Shape *shape, size_t place, const Row *row, Value *out) {
    const Column *column = &shape->table->columns.items[place];
    int slot = shape->slots.items[place];
    *out = slot == NO_SLOT ? value_null(column->type) : row->cells[slot];
    return fit(out, column->type) ||
           FAIL(k->diag, out->null ? E_NULL_VALUE : E_OVERFLOW, NOWHERE,
                "the column '%.*s' of %.*s cannot hold %s, for the key %s", STR_ARG(column->name),
                STR_ARG(shape->name.table), str_to_c(k->arena, value_shown(k->arena, *out)),
                row_key_text(k, row));
}

static bool lay_on(KeyWork *k, Tray *tray, const Shape *shape, const Row *row, const Row *old) {
    Vector *columns = tray->batch.columns;
    size_t at = tray->batch.rows++;
    vector_set(&columns[CHANGE_OLD_ROW], at,
               old ? &old->cells[SLOT_ROW_ID] : &(Value){.null = true});
    ((bool *)columns[CHANGE_HAS_NEW_ROW].data)[at] = row;
    for (size_t i = 0; i < shape->slots.count; i++) {
        Vector *column = &columns[CHANGE_NEW_VALUES + i];
        if (!row) {
            vector_set_null(column, at);
            continue;
        }
        const Value *value = tray->as_is[i] ? &row->cells[shape->slots.items[i]] : NULL;
        Value fitted;
        if (!value || value->null) {
            TRY(value_for(k, shape, i, row, &fitted));
            value = &fitted;
        }
        if (!value->null && type_has_cells(value->type) && value->text.len > CELL_INLINE_BYTES) {
            ((Cell *)column->data)[at] = cell_make(str_copy(tray->texts, value->text));
        } else {
            vector_set(column, at, value);
        }
    }
    return tray->batch.rows < BATCH_ROWS || empty_tray(k->outbox, tray, k->diag);
}

static bool send(KeyWork *k, Part part, const Row *row, const Row *old) {
    k->load->learned = true;
    return lay_on(k, &k->outbox->trays[part], &k->load->parts[part], row, old);
}

// For an update of a row that has unread columns. One that `shows` a difference is not compared.
static bool doubt(KeyWork *k, const Row *row, const Row *old, bool changes, bool shows) {
    Outbox *outbox = k->outbox;
    assert(!k->stands || !changes);
    if (k->stands) return true;
    outbox->sent[outbox->doubtful.batch.rows] = changes;
    return shows || lay_on(k, &outbox->doubtful, &k->load->parts[TARGET], row, old);
}

bool put_row(KeyWork *k, Part part, const Row *row, Row *old) {
    const Shape *shape = &k->load->parts[part];
    bool changes = !old, shows = !old, moves = false;
    bool is_partial = old && part == TARGET && k->load->unread.count;
    Ints patched = shape->patched;
    for (size_t i = 0, next = 0; old && i < shape->slots.count; i++) {
        int slot = shape->slots.items[i];
        bool is_patched = next < patched.count && patched.items[next] == (int)i;
        next += is_patched;
        if (slot == NO_SLOT || (is_partial && k->outbox->unread[slot]) ||
            !cells_differ(row, old, slot))
            continue;
        Value now = row->cells[slot], before = old->cells[slot];
        Type type = shape->table->columns.items[i].type;
        if (fit(&now, type) && fit(&before, type) && !value_compare(&now, &before)) continue;
        changes = shape->differing[i] = true;
        moves |= patched.count && !is_patched;
        shows |= !k->outbox->orders[slot];
    }
    if (old) old->kept = true;
    k->differs |= shows && part <= HISTORY;
    TRY(!is_partial || doubt(k, row, old, changes, shows));
    if (moves) return remove_row(k, part, old) && send(k, part, row, NULL);
    return !changes || send(k, part, row, old);
}

bool remove_row(KeyWork *k, Part part, const Row *old) { return send(k, part, NULL, old); }

bool sweep(KeyWork *k, Part part) {
    EACH (old, k->rows[part]) {
        if ((*old)->kept) continue;
        k->differs |= part <= HISTORY;
        TRY(remove_row(k, part, *old));
    }
    return true;
}

bool outbox_finish(Outbox *outbox, Sink *totals, Diag *diag) {
    if (outbox->doubts)
        TRY(empty_tray(outbox, &outbox->doubtful, diag) &&
            doubts_settle(outbox->doubts, outbox->worker, diag));
    for (Part part = TARGET; part < PARTS; part++) {
        Tray *tray = &outbox->trays[part];
        Sink *changer = tray->changer;
        if (changer) TRY(empty_tray(outbox, tray, diag) && changer->finish(changer, diag));
        if (!changer || part == STATE) continue;
        totals->rows_written += changer->rows_written;
        totals->files_written += changer->files_written;
        totals->bytes_written += changer->bytes_written;
        totals->rows_read += changer->rows_read;
        totals->files_read += changer->files_read;
    }
    return true;
}
