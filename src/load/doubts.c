// A plain table's row takes all its values from the newest change, so most of its old ones are
// needed only to tell `updated` from `unchanged`. The reducer does without them. Its updates wait
// here, and are then compared with the files, which can stop at a row's first difference.
#include "load/key.h"
#include "table/change/row_id.h"
#include "table/comparer.h"

enum { SHARE_OF_MEMORY = 16, GUESSED_CELL_BYTES = 24 };

// A batch for the changer. Its second column says which rows are to be written, once settled.
typedef struct {
    Batch batch;
    const bool *sent;
} Held;

struct Doubts {
    Load *load;
    Sink *changer;
    Arena *arena;  // Of the rest.
    LIST(Held) held;
    size_t rows, bytes;
};

static size_t most_bytes(const Load *l) {
    return l->host->environment->runtime->memory_bytes / SHARE_OF_MEMORY;
}

// A row that is marked as deleted keeps its values, as does one whose orphan a late change mends.
static bool takes_all_from_changes(const Load *l) {
    TRY(l->task == TASK_LOAD && l->is_plain && !l->design.generation && !l->streamed_files);
    if (ints_contain(l->parts[TARGET].slots, SLOT_TO))
        return !l->def->delete_when && !l->sequence.count;
    return !l->sequence.count || !l->lookups.count;
}

// Doubts that outgrow their memory are settled in several passes over the table.
static bool can_compare_later(const Load *l) {
    const Table *table = l->parts[TARGET].table;
    TRY(table->files.count && is_flat(table) && !is_on_cluster(l));
    EACH (file, table->files) TRY(is_own_file(file));
    return l->expected_rows * (double)table->columns.count * GUESSED_CELL_BYTES <=
           (double)most_bytes(l);
}

static bool is_only_compared(const Load *l, const LoadColumn *column, int place) {
    const Table *table = l->parts[TARGET].table;
    TRY(!column->is_key && !column->is_sequence && !column->is_lookup);
    EACH (lookup, l->lookups) TRY(!ints_contain(lookup->using, column->slot));
    TRY(place >= 0 && type_same(table->columns.items[place].type, column->type));
    // A change in a column that takes no patch moves the row.
    return table->layout.deletion_vectors || table_takes_patches(table, (Ints){&place, 1, 1});
}

void leave_unread(Load *l, Stream *target) {
    if (!takes_all_from_changes(l) || !can_compare_later(l)) return;
    EACH (column, l->design.columns) {
        int place = ints_find(l->parts[TARGET].slots, column->slot);
        if (!is_only_compared(l, column, place)) continue;
        APPEND(l->arena, &l->unread, place);
        target->slots[column->slot] = NULL;
    }
}

static void return_memory(void *doubts) {
    Doubts *d = doubts;
    budget_return(&d->load->host->environment->runtime->budget, d->bytes);
    d->bytes = 0;
}

Doubts *doubts_open(Arena *arena, Load *l, Sink *changer) {
    Doubts *d = CLONE(arena, (Doubts){l, changer, .arena = arena_open(arena)});
    arena_defer(arena, return_memory, d);
    return d;
}

static void *keep(Doubts *d, const void *bytes, size_t size) {
    d->bytes += size;
    return arena_copy(d->arena, bytes, size);
}

static Vector keep_vector(Doubts *d, const Vector *v, size_t rows) {
    Vector copy = {v->type, keep(d, v->data, rows * type_width(v->type)),
                   keep(d, v->valid, (rows + 63) / 64 * sizeof *v->valid)};
    for (size_t row = 0; type_has_cells(v->type) && row < rows; row++) {
        Cell *cell = (Cell *)copy.data + row;
        if (!vector_is_null(v, row) && cell->len > CELL_INLINE_BYTES)
            cell->ptr = keep(d, cell->ptr, cell->len);
    }
    return copy;
}

bool doubts_add(Doubts *d, int worker, const Batch *batch, const bool *sent, Diag *diag) {
    size_t before = d->bytes;
    Held held = {*batch, keep(d, sent, batch->rows)};
    held.batch.columns = NEW_ARRAY(d->arena, Vector, batch->column_count);
    for (size_t i = 0; i < batch->column_count; i++)
        held.batch.columns[i] = keep_vector(d, &batch->columns[i], batch->rows);
    APPEND(d->arena, &d->held, held);
    d->rows += batch->rows;
    d->bytes += batch->rows * sizeof(Candidate);
    budget_force(&d->load->host->environment->runtime->budget, d->bytes - before);
    return d->bytes <= most_bytes(d->load) || doubts_settle(d, worker, diag);
}

static bool find_differences(Doubts *d, Diag *diag) {
    Load *l = d->load;
    Candidate *candidates = NEW_ARRAY(d->arena, Candidate, d->rows), *next = candidates;
    EACH (held, d->held) {
        const Vector *columns = held->batch.columns;
        for (uint32_t row = 0; row < held->batch.rows; row++)
            *next++ = (Candidate){((const int64_t *)columns[CHANGE_OLD_ROW].data)[row],
                                  columns + CHANGE_NEW_VALUES, .row = row};
    }
    Comparison comparison = {l->host->environment->runtime, l->host->environment->store,
                             l->parts[TARGET].table, l->unread};
    TRY(compare_with_stored(&comparison, candidates, d->rows, diag));
    for (const Candidate *c = candidates; c < next; c++) {
        ((bool *)c->values[CHANGE_HAS_NEW_ROW - CHANGE_NEW_VALUES].data)[c->row] = c->differs;
        l->counts.of[UNCHANGED] -= c->differs;
        l->counts.of[UPDATED] += c->differs;
        l->learned |= c->differs;
    }
    return true;
}

static bool send_differing(Doubts *d, int worker, Held *held, Diag *diag) {
    Batch *batch = &held->batch;
    const bool *differs = batch->columns[CHANGE_HAS_NEW_ROW].data;
    uint16_t rows[BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        if (differs[row] && !held->sent[row]) rows[count++] = (uint16_t)row;
    }
    for (size_t i = 0; count < batch->rows && i < batch->column_count; i++)
        pick_rows(&batch->columns[i], rows, count, &batch->columns[i]);
    batch->rows = count;
    return !count || d->changer->write(d->changer, worker, batch, (Order){.split = NO_ORDER}, diag);
}

bool doubts_settle(Doubts *d, int worker, Diag *diag) {
    TRY(find_differences(d, diag));
    EACH (held, d->held) TRY(send_differing(d, worker, held, diag));
    return_memory(d);
    arena_reset(d->arena);
    *d = (Doubts){d->load, d->changer, .arena = d->arena};
    return true;
}
