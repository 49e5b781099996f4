#include "table/changer.h"

#include <pthread.h>

#include "table/rewriter.h"

// What is left of a smaller file joins the new rows, so that changes do not multiply small files.
enum { LEAST_REWRITTEN_BYTES = 1 << 20 };
enum { LEAST_RUN_ROWS = 16 };

typedef struct {
    Sink sink;
    Arena *results, *arena;
    Runtime *runtime;
    ChangeTarget change;
    const Table *table;
    Sink *writer;
    Vector **picked;             // For each worker, room for the table's columns.
    pthread_mutex_t lock;        // Guards `arena`, `touched` and the count.
    roaring_bitmap_t **touched;  // For each file, the rows that go; null for none.
} Changer;

// Takes the rows of touched files, and keeps those that stay.
typedef struct {
    Sink sink;
    Changer *changer;
} Survivors;

static void free_sets(void *changer) {
    const Changer *c = changer;
    for (size_t i = 0; i < c->table->files.count; i++) {
        if (c->touched[i]) roaring_bitmap_free(c->touched[i]);
    }
}

static Vector *room_for_picks(Changer *c, int worker) {
    if (c->picked[worker]) return c->picked[worker];
    pthread_mutex_lock(&c->lock);
    Vector *room = NEW_ARRAY(c->arena, Vector, c->table->columns.count);
    for (size_t i = 0; i < c->table->columns.count; i++)
        room[i] = vector_new(c->arena, c->table->columns.items[i].type, BATCH_ROWS);
    pthread_mutex_unlock(&c->lock);
    return c->picked[worker] = room;
}

// `all` starts with the table's columns.
static bool write_rows(Changer *c, int worker, Batch all, const uint16_t *rows, size_t count,
                       Diag *diag) {
    if (!count) return true;
    Batch batch = {all.columns, c->table->columns.count, count};
    if (count < all.rows) {
        batch.columns = room_for_picks(c, worker);
        for (size_t i = 0; i < batch.column_count; i++)
            pick_rows(&all.columns[i], rows, count, &batch.columns[i]);
    }
    return c->writer->write(c->writer, worker, &batch, (Order){.split = NO_ORDER}, diag);
}

// Touches the row, and the consecutive ones after it if they are many. Gives their number, or 0 if
// the row was touched before.
static size_t touch_rows(Changer *c, const Vector *old_rows, size_t row, size_t end) {
    const int64_t *ids = (const int64_t *)old_rows->data + row;
    roaring_bitmap_t **set = &c->touched[row_id_file(*ids)];
    if (!*set) *set = roaring_bitmap_create();
    uint32_t first = row_id_place(*ids), run = 1;
    while (row + run < end && ids[run] == *ids + run && !vector_is_null(old_rows, row + run)) run++;
    if (run < LEAST_RUN_ROWS || roaring_bitmap_range_cardinality(*set, first, first + run))
        return roaring_bitmap_add_checked(*set, first);
    roaring_bitmap_add_range_closed(*set, first, first + run - 1);
    return run;
}

static bool changed_twice(const Changer *c, Diag *diag) {
    diag_set(diag, E_CHANGED_TWICE, NOWHERE,
             "cannot change a row of table '%.*s' twice: more than one source row matches it",
             STR_ARG(c->table->name.table));
    diag_hint(diag, "Make ON match at most one source row, or group the source by its key.");
    return false;
}

// Lists the changes that have a new row to write.
static bool note_changes(Changer *c, const Batch *batch, uint16_t *rows, size_t *count,
                         Diag *diag) {
    const Vector *old_rows = &batch->columns[CHANGE_OLD_ROW];
    const bool *has_new_row = batch->columns[CHANGE_HAS_NEW_ROW].data;
    for (size_t row = 0; row < batch->rows;) {
        size_t run = vector_is_null(old_rows, row) ? 1 : touch_rows(c, old_rows, row, batch->rows);
        if (!run && c->change.repeats_fail) return changed_twice(c, diag);
        row += !run;
        for (; run; run--, row++) {
            if (has_new_row[row]) rows[(*count)++] = (uint16_t)row;
        }
    }
    return true;
}

static bool write_changes(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    Changer *c = (Changer *)sink;
    uint16_t rows[BATCH_ROWS];
    size_t count = 0;
    pthread_mutex_lock(&c->lock);
    bool ok = note_changes(c, batch, rows, &count, diag);
    pthread_mutex_unlock(&c->lock);
    Batch values = {.columns = batch->columns + CHANGE_NEW_VALUES, .rows = batch->rows};
    return ok && write_rows(c, worker, values, rows, count, diag);
}

static bool write_survivors(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    Changer *c = ((Survivors *)sink)->changer;
    const int64_t *ids = batch->columns[c->table->columns.count].data;
    RowCursor touched = {.sets = c->touched};
    uint16_t rows[BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        if (!row_cursor_holds(&touched, ids[row])) rows[count++] = (uint16_t)row;
    }
    return write_rows(c, worker, *batch, rows, count, diag);
}

static bool add_masked_rows(const Changer *c, const DataFile *file, roaring_bitmap_t *set,
                            Diag *diag) {
    if (!file->deleted_rows) return true;
    Arena *arena = arena_open(c->arena);
    roaring_bitmap_t *masked;
    TRY(table_deleted_rows(c->change.target.store, c->table, file, arena, &masked, diag));
    roaring_bitmap_or_inplace(set, masked);
    arena_close(arena);
    return true;
}

// Drops or masks a touched file, or else sees to its other rows: by the rewriter, or by listing it
// among those to `reread`.
static bool change_file(Changer *c, const DataFile *file, roaring_bitmap_t *gone,
                        Rewriter *rewriter, FileList *reread, Diag *diag) {
    Transaction *transaction = c->change.transaction;
    TRY(add_masked_rows(c, file, gone, diag));
    int64_t count = (int64_t)roaring_bitmap_get_cardinality(gone);
    if (c->table->layout.deletion_vectors && 2 * count <= file->rows)
        return catalog_mask_file(transaction, c->table, file, gone, diag);
    TRY(catalog_remove_file(transaction, c->table, file, diag));
    if (count == file->rows) return true;
    c->sink.files_read++;
    c->sink.rows_read += (uint64_t)MAX(file->rows, 0);
    bool taken = false;
    TRY(file->size < LEAST_REWRITTEN_BYTES || rewriter_offer(rewriter, file, gone, &taken, diag));
    if (!taken) APPEND(c->arena, reread, file);
    return true;
}

// The rewriter's memory is free again before the writer sorts and encodes.
static bool change_files(Changer *c, FileList *reread, Diag *diag) {
    TableTarget target = c->change.target;
    TRY(catalog_begin_insert(c->change.transaction, c->table, &target.insert, diag));
    Arena *arena = arena_open(c->arena);
    Rewriter *rewriter = rewriter_open(arena, c->results, c->runtime, &target);
    for (size_t i = 0; i < c->table->files.count; i++) {
        if (c->touched[i])
            TRY(change_file(c, &c->table->files.items[i], c->touched[i], rewriter, reread, diag));
    }
    DataFiles files;
    TRY(rewriter_finish(rewriter, &files, diag));
    arena_close(arena);
    insert_finish(target.insert, files, insert_layout(target.insert));
    c->sink.files_written += files.count;
    EACH (file, files) {
        c->sink.rows_written += (uint64_t)file->rows;
        c->sink.bytes_written += (uint64_t)file->size;
    }
    return true;
}

static bool finish(Sink *sink, Diag *diag) {
    Changer *c = (Changer *)sink;
    FileScanner *scanner = c->change.scanner;
    FileList reread = {0};
    Survivors survivors = {{.write = write_survivors}, c};
    TRY(change_files(c, &reread, diag));
    TRY(!reread.count || scanner->scan(scanner, c->table, reread, &survivors.sink, diag));
    arena_close(c->arena);
    TRY(c->writer->finish(c->writer, diag));
    sink->rows_written += c->writer->rows_written;
    sink->files_written += c->writer->files_written;
    sink->bytes_written += c->writer->bytes_written;
    return true;
}

bool table_changer_open(Arena *arena, Runtime *runtime, const ChangeTarget *target, Sink **out,
                        Diag *diag) {
    const Table *table = target->target.table;
    Changer *c = NEW(arena, Changer);
    *c = (Changer){.sink = {.write = write_changes, .finish = finish},
                   .results = arena,
                   .arena = arena_open(arena),
                   .runtime = runtime,
                   .change = *target,
                   .table = table,
                   .picked = NEW_ARRAY(arena, Vector *, runtime->threads),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .touched = NEW_ARRAY(arena, roaring_bitmap_t *, table->files.count)};
    arena_defer(arena, free_sets, c);
    *out = &c->sink;
    return table_writer_open(arena, runtime, &target->target, &c->writer, diag);
}
