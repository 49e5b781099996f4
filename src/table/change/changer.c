#include "table/change/changer.h"

#include <pthread.h>

#include "table/change/rewriter.h"
#include "table/draft.h"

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
    Patches *patches;      // Null if an update takes the old row out and writes a new one.
    Vector **picked;       // For each worker, room for the table's columns.
    pthread_mutex_t lock;  // Guards `arena`, the count and the rest.
    // For each file, a set of rows or null. Without patches these two are one.
    roaring_bitmap_t **touched, **gone;
} Changer;

// Some rows of a batch.
typedef struct {
    size_t count;
    uint16_t rows[BATCH_ROWS];
} Picks;

// Takes the rows of touched files, and keeps those that stay.
typedef struct {
    Sink sink;
    Changer *changer;
} Survivors;

static void free_sets(void *changer) {
    const Changer *c = changer;
    for (size_t i = 0; i < c->table->files.count; i++) {
        if (c->touched[i]) roaring_bitmap_free(c->touched[i]);
        if (c->gone != c->touched && c->gone[i]) roaring_bitmap_free(c->gone[i]);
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
static bool write_rows(Changer *c, int worker, Batch all, const Picks *picks, Diag *diag) {
    if (!picks->count) return true;
    Batch batch = {all.columns, c->table->columns.count, picks->count};
    if (picks->count < all.rows) {
        batch.columns = room_for_picks(c, worker);
        for (size_t i = 0; i < batch.column_count; i++)
            pick_rows(&all.columns[i], picks->rows, picks->count, &batch.columns[i]);
    }
    return c->writer->write(c->writer, worker, &batch, (Order){.split = NO_ORDER}, diag);
}

// Gives the number of rows that it added from `first` on: all `count` if they are many and none is
// there yet, or else one or none.
static uint32_t add_rows(roaring_bitmap_t **set, uint32_t first, uint32_t count) {
    if (!*set) *set = roaring_bitmap_create();
    if (count < LEAST_RUN_ROWS ||
        roaring_bitmap_range_cardinality(*set, first, (uint64_t)first + count))
        return roaring_bitmap_add_checked(*set, first);
    roaring_bitmap_add_range_closed(*set, first, first + count - 1);
    return count;
}

// Touches the change's old row, and the next ones if they are changed alike. Gives their number, or
// 0 if the row was touched before.
static size_t touch_rows(Changer *c, const Batch *batch, size_t row) {
    const Vector *old_rows = &batch->columns[CHANGE_OLD_ROW];
    const int64_t *ids = (const int64_t *)old_rows->data + row;
    const bool *has_new_row = (const bool *)batch->columns[CHANGE_HAS_NEW_ROW].data + row;
    uint32_t run = 1, first = row_id_place(*ids);
    while (row + run < batch->rows && !vector_is_null(old_rows, row + run) &&
           ids[run] == *ids + run && has_new_row[run] == *has_new_row)
        run++;
    size_t file = row_id_file(*ids);
    run = add_rows(&c->touched[file], first, run);
    if (run && c->patches && !*has_new_row) add_rows(&c->gone[file], first, run);
    return run;
}

static bool changed_twice(const Changer *c, Diag *diag) {
    diag_set(diag, E_CHANGED_TWICE, NOWHERE,
             "cannot change a row of table '%.*s' twice: more than one source row matches it",
             STR_ARG(c->table->name.table));
    diag_hint(diag, "Make ON match at most one source row, or group the source by its key.");
    return false;
}

// Lists the changes that have a row to write, and those that have a patch.
static bool note_changes(Changer *c, const Batch *batch, Picks *written, Picks *patched,
                         Diag *diag) {
    const bool *has_new_row = batch->columns[CHANGE_HAS_NEW_ROW].data;
    for (size_t row = 0; row < batch->rows;) {
        bool inserts = vector_is_null(&batch->columns[CHANGE_OLD_ROW], row);
        size_t run = inserts ? 1 : touch_rows(c, batch, row);
        if (!run && c->change.repeats_fail) return changed_twice(c, diag);
        c->sink.rows_changed += run;
        Picks *picks = inserts || !c->patches ? written : patched;
        for (size_t i = 0; has_new_row[row] && i < run; i++)
            picks->rows[picks->count++] = (uint16_t)(row + i);
        row += MAX(run, 1);
    }
    return true;
}

static bool write_changes(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    Changer *c = (Changer *)sink;
    Picks written = {0}, patched = {0};
    pthread_mutex_lock(&c->lock);
    bool ok = note_changes(c, batch, &written, &patched, diag);
    pthread_mutex_unlock(&c->lock);
    Batch values = {.columns = batch->columns + CHANGE_NEW_VALUES, .rows = batch->rows};
    return ok && write_rows(c, worker, values, &written, diag) &&
           (!patched.count || patches_add(c->patches, worker,
                                          (Selection){values.columns, patched.rows, patched.count},
                                          batch->columns[CHANGE_OLD_ROW].data, diag));
}

static bool write_survivors(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    Changer *c = ((Survivors *)sink)->changer;
    const int64_t *ids = batch->columns[c->table->columns.count].data;
    RowCursor gone = {.sets = c->gone};
    Picks kept = {0};
    for (size_t row = 0; row < batch->rows; row++) {
        if (!row_cursor_holds(&gone, ids[row])) kept.rows[kept.count++] = (uint16_t)row;
    }
    return write_rows(c, worker, *batch, &kept, diag);
}

static int64_t count_rows(const roaring_bitmap_t *set) {
    return set ? (int64_t)roaring_bitmap_get_cardinality(set) : 0;
}

static bool add_masked_rows(const Changer *c, const DataFile *file, roaring_bitmap_t **set,
                            Diag *diag) {
    if (!file->deleted_rows) return true;
    Arena *arena = arena_open(c->arena);
    roaring_bitmap_t *masked;
    TRY(table_deleted_rows(c->change.target.store, c->table, file, arena, &masked, diag));
    if (!*set) *set = roaring_bitmap_create();
    roaring_bitmap_or_inplace(*set, masked);
    arena_close(arena);
    return true;
}

// Masks or removes a touched file. If that leaves rows to write and no patch will see to them, it
// lists the file.
static bool change_file(Changer *c, size_t index, FileList *rewritten, FileList *reread,
                        Diag *diag) {
    Transaction *transaction = c->change.transaction;
    const TableTarget *target = &c->change.target;
    const DataFile *file = &c->table->files.items[index];
    bool is_patched = c->patches && count_rows(c->gone[index]) < count_rows(c->touched[index]);
    TRY(add_masked_rows(c, file, &c->gone[index], diag));
    int64_t gone = count_rows(c->gone[index]);
    if (c->table->layout.deletion_vectors && 2 * gone <= file->rows)
        return target_remove_file(target, transaction, (Removal){(int)index, c->gone[index]}, diag);
    TRY(target_remove_file(target, transaction, (Removal){.file = (int)index}, diag));
    if (gone == file->rows) return true;
    // The statement's scan has counted the file itself.
    c->sink.rows_read += (uint64_t)MAX(file->rows, 0);
    bool is_readable = is_own_file(file) && is_flat(c->table);
    FileList *list = is_readable && file->size >= LEAST_REWRITTEN_BYTES ? rewritten : reread;
    if (!is_patched) APPEND(c->arena, list, file);
    return true;
}

static bool finish_writer(Changer *c, FileList reread, Diag *diag) {
    FileScanner *scanner = c->change.scanner;
    Survivors survivors = {{.write = write_survivors}, c};
    TRY(!reread.count || scanner->scan(scanner, c->table, reread, &survivors.sink, diag));
    TRY(c->writer->finish(c->writer, diag));
    c->sink.rows_written = c->writer->rows_written;
    c->sink.files_written = c->writer->files_written;
    c->sink.bytes_written = c->writer->bytes_written;
    return true;
}

static bool rewrite_files(Changer *c, FileList unpatched, Diag *diag) {
    const TableTarget *target = &c->change.target;
    Rewriter *rewriter = rewriter_open(c->arena, c->results, c->runtime, target, c->gone,
                                       c->patches, c->change.differing);
    EACH (file, unpatched) TRY(rewriter_add(rewriter, *file, diag));
    DataFiles files;
    TRY(rewriter_finish(rewriter, &files, diag) &&
        target_add_rewritten(target, c->change.transaction, files, diag));
    c->sink.files_written += files.count;
    EACH (file, files) {
        c->sink.rows_written += (uint64_t)file->rows;
        c->sink.bytes_written += (uint64_t)file->size;
    }
    return true;
}

// The writer's memory is free again before the rewriter starts.
static bool finish(Sink *sink, Diag *diag) {
    Changer *c = (Changer *)sink;
    FileList rewritten = {0}, reread = {0};
    for (size_t i = 0; i < c->table->files.count; i++)
        TRY(!c->touched[i] || change_file(c, i, &rewritten, &reread, diag));
    TRY(finish_writer(c, reread, diag) && rewrite_files(c, rewritten, diag));
    arena_close(c->arena);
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
    c->gone = c->touched;
    if (target->patched_columns.count) {
        c->patches =
            patches_open(arena_open(c->arena), runtime, &target->target, target->patched_columns);
        c->gone = NEW_ARRAY(arena, roaring_bitmap_t *, table->files.count);
    }
    arena_defer(arena, free_sets, c);
    *out = &c->sink;
    return table_writer_open(arena, runtime, &target->target, &c->writer, diag);
}
