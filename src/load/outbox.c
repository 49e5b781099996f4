// Gathers the rows that change into batches, for each table's changer.
#include "convert/tsql_time.h"
#include "load/key.h"

typedef struct {
    Sink *changer;
    Batch batch;
    Arena *texts;
} Tray;

struct Outbox {
    Load *load;
    Tray trays[PARTS];
    bool *orders;  // For each slot, whether it is in the sequence alone.
    int worker;
};

Outbox *outbox_open(Arena *arena, Load *l, Sink **changers) {
    Outbox *outbox =
        CLONE(arena, (Outbox){.load = l, .orders = NEW_ARRAY(arena, bool, l->slot_types.count)});
    EACH (column, l->design.columns)
        outbox->orders[column->slot] = column->is_sequence && !column->is_key;
    for (Part part = TARGET; part < PARTS; part++) {
        const Table *table = l->parts[part].table;
        if (!table) continue;
        size_t count = CHANGE_NEW_VALUES + table->columns.count;
        Vector *columns = NEW_ARRAY(arena, Vector, count);
        columns[CHANGE_OLD_ROW] = vector_new(arena, NULLABLE(INT64), BATCH_ROWS);
        columns[CHANGE_HAS_NEW_ROW] = vector_new(arena, TYPE(BOOL), BATCH_ROWS);
        for (size_t i = CHANGE_NEW_VALUES; i < count; i++)
            columns[i] =
                vector_new(arena, table->columns.items[i - CHANGE_NEW_VALUES].type, BATCH_ROWS);
        outbox->trays[part] = (Tray){*changers++, {columns, count, 0}, arena_open(arena)};
    }
    return outbox;
}

void outbox_use_worker(Outbox *outbox, int worker) { outbox->worker = worker; }

static bool empty_tray(Outbox *outbox, Tray *tray, Diag *diag) {
    if (!tray->batch.rows) return true;
    TRY(tray->changer->write(tray->changer, outbox->worker, &tray->batch,
                             (Order){.split = NO_ORDER}, diag));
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

static bool send(KeyWork *k, Part part, const Row *row, const Row *old) {
    const Shape *shape = &k->load->parts[part];
    Tray *tray = &k->outbox->trays[part];
    Vector *columns = tray->batch.columns;
    size_t at = tray->batch.rows++;
    k->load->learned = true;
    vector_set(&columns[CHANGE_OLD_ROW], at,
               old ? &old->cells[SLOT_ROW_ID] : &(Value){.null = true});
    ((bool *)columns[CHANGE_HAS_NEW_ROW].data)[at] = row;
    for (size_t i = 0; i < shape->slots.count; i++) {
        Value value = {.null = true};
        if (row) TRY(value_for(k, shape, i, row, &value));
        if (!value.null && type_has_cells(value.type) && value.text.len > CELL_INLINE_BYTES)
            value.text = str_copy(tray->texts, value.text);
        vector_set(&columns[CHANGE_NEW_VALUES + i], at, &value);
    }
    return tray->batch.rows < BATCH_ROWS || empty_tray(k->outbox, tray, k->diag);
}

bool put_row(KeyWork *k, Part part, const Row *row, Row *old) {
    const Shape *shape = &k->load->parts[part];
    bool changes = !old, shows = !old, moves = false;
    Ints patched = shape->patched;
    for (size_t i = 0, next = 0; old && i < shape->slots.count; i++) {
        int slot = shape->slots.items[i];
        bool is_patched = next < patched.count && patched.items[next] == (int)i;
        next += is_patched;
        if (slot == NO_SLOT || !cells_differ(row, old, slot)) continue;
        Value now = row->cells[slot], before = old->cells[slot];
        Type type = shape->table->columns.items[i].type;
        if (fit(&now, type) && fit(&before, type) && !value_compare(&now, &before)) continue;
        changes = shape->differing[i] = true;
        moves |= patched.count && !is_patched;
        shows |= !k->outbox->orders[slot];
    }
    if (old) old->kept = true;
    k->differs |= shows && part <= HISTORY;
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
