// Reads a data file, and checks its rows against all that the log says of them.
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "catalog/bucket.h"
#include "catalog/ranges.h"
#include "delta/paths.h"
#include "delta/values.h"
#include "exec/tables.h"
#include "table/change/row_id.h"
#include "table/reader.h"
#include "upkeep/inspection.h"

// The clustered key of a batch's first or last row. Batches come in any order.
typedef struct {
    int64_t place;
    Value *key;
} Edge;

typedef struct {
    Sink sink;
    Inspection *in;
    const Table *table;
    const DataFile *file;
    Str path;
    bool is_tagged;  // For the table's layout.
    RangeMap ranges;
    RangeSpan span;

    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena, *scratch;
    int64_t rows, *nulls;
    LIST(Edge) edges;
    // Each kind of fault is shown once.
    bool *out_of_bounds, wrong_bucket, wrong_range, unsorted;
} FileCheck;

static int64_t place_of(const Batch *batch, size_t row) {
    return row_id_place(((const int64_t *)batch->columns[batch->column_count - 1].data)[row]);
}

// Null if the tag has no such row.
static const BucketRun *run_at(const DataFile *file, int64_t place) {
    size_t low = 0, high = file->buckets.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const BucketRun *run = &file->buckets.items[middle];
        if (place < run->first_row) {
            high = middle;
        } else if (place >= run->first_row + run->rows) {
            low = middle + 1;
        } else {
            return run;
        }
    }
    return NULL;
}

static void check_column(FileCheck *c, const Batch *batch, size_t column) {
    const Vector *values = &batch->columns[column];
    ColumnStats stats = c->file->stats ? c->file->stats[column] : (ColumnStats){0};
    for (size_t row = 0; row < batch->rows; row++) {
        if (vector_is_null(values, row)) {
            c->nulls[column]++;
            continue;
        }
        if (c->out_of_bounds[column] || !(stats.has_min || stats.has_max)) continue;
        Value value = vector_get(values, row);
        bool is_low = stats.has_min && value_compare(&value, &stats.min) < 0;
        if (!is_low && !(stats.has_max && value_compare(&value, &stats.max) > 0)) continue;
        c->out_of_bounds[column] = true;
        fault(c->in, c->path, "row %" PRId64 " has %s in column %s, %s in the file's statistics",
              place_of(batch, row) + 1, diag_show(delta_value_text(c->scratch, &value)).text,
              diag_show(c->table->columns.items[column].name).text,
              is_low ? "below the minimum" : "above the maximum");
    }
}

static void check_buckets(FileCheck *c, const Batch *batch) {
    uint16_t rows[BATCH_ROWS], buckets[BATCH_ROWS];
    for (size_t row = 0; row < batch->rows; row++) rows[row] = (uint16_t)row;
    buckets_of_rows(&c->table->layout, batch->columns, rows, batch->rows, buckets);
    for (size_t row = 0; row < batch->rows && !c->wrong_bucket; row++) {
        const BucketRun *run = run_at(c->file, place_of(batch, row));
        c->wrong_bucket = run && run->bucket != buckets[row];
        if (c->wrong_bucket)
            fault(c->in, c->path,
                  "row %" PRId64 " belongs in bucket %d, but is tagged as in bucket %d",
                  place_of(batch, row) + 1, buckets[row], run->bucket);
    }
}

static void check_ranges(FileCheck *c, const Batch *batch) {
    uint32_t ranges[BATCH_ROWS];
    ranges_of_rows(&c->ranges, &batch->columns[c->ranges.ranges.column], batch->rows, c->scratch,
                   ranges);
    for (size_t row = 0; row < batch->rows && !c->wrong_range; row++) {
        c->wrong_range = (int)ranges[row] < c->span.first || (int)ranges[row] > c->span.last;
        if (c->wrong_range)
            fault(c->in, c->path,
                  "row %" PRId64
                  " belongs in partition %u, which the file's tag or statistics rule out",
                  place_of(batch, row) + 1, ranges[row] + 1);
    }
}

static void check_pair(FileCheck *c, Edge before, Edge after) {
    if (c->unsorted || before.place >= after.place ||
        key_compare(c->table->layout.clustered, before.key, after.key) <= 0 ||
        run_at(c->file, before.place) != run_at(c->file, after.place))
        return;
    c->unsorted = true;
    fault(c->in, c->path, "row %" PRId64 " is out of the clustered index's order", after.place + 1);
}

static void keep_edge(FileCheck *c, Edge edge) {
    size_t width = c->table->layout.clustered.count;
    Edge kept = {edge.place, NEW_ARRAY(c->arena, Value, width)};
    for (size_t i = 0; i < width; i++) kept.key[i] = value_copy(c->arena, edge.key[i]);
    APPEND(c->arena, &c->edges, kept);
}

static void check_order(FileCheck *c, const Batch *batch) {
    Key key = c->table->layout.clustered;
    Value *keys = NEW_ARRAY(c->scratch, Value, 2 * key.count);
    Edge previous = {0};
    for (size_t row = 0; row < batch->rows; row++) {
        Edge edge = {place_of(batch, row), keys + row % 2 * key.count};
        for (size_t i = 0; i < key.count; i++)
            edge.key[i] = vector_get(&batch->columns[key.items[i].column], row);
        if (row) check_pair(c, previous, edge);
        if (!row || row + 1 == batch->rows) keep_edge(c, edge);
        previous = edge;
    }
}

static bool check_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker;
    (void)order;
    (void)diag;
    FileCheck *c = (FileCheck *)sink;
    const Layout *layout = &c->table->layout;
    pthread_mutex_lock(&c->lock);
    c->rows += (int64_t)batch->rows;
    sink->rows_written += batch->rows;
    for (size_t i = 0; i < c->table->columns.count; i++) check_column(c, batch, i);
    if (c->is_tagged && layout->buckets && layout->distribution_key.count) check_buckets(c, batch);
    if (c->is_tagged && layout->clustered.count) check_order(c, batch);
    if (c->ranges.keys.count) check_ranges(c, batch);
    arena_reset(c->scratch);
    pthread_mutex_unlock(&c->lock);
    return true;
}

static int compare_edges(const void *a, const void *b) {
    int64_t x = ((const Edge *)a)->place, y = ((const Edge *)b)->place;
    return (x > y) - (x < y);
}

// Under a deletion vector, the statistics may also count the masked rows' nulls.
static void check_totals(FileCheck *c) {
    const DataFile *file = c->file;
    if (file->rows >= 0 && c->rows + file->deleted_rows != file->rows) {
        fault(c->in, c->path, "the file has %" PRId64 " rows, but its statistics say %" PRId64,
              c->rows + file->deleted_rows, file->rows);
        return;
    }
    for (size_t i = 0; i < c->table->columns.count; i++) {
        const Column *column = &c->table->columns.items[i];
        int64_t stated = file->stats ? file->stats[i].nulls : -1, found = c->nulls[i];
        if (found && !column->type.nullable) {
            fault(c->in, c->path, "the NOT NULL column %s has nulls", diag_show(column->name).text);
        } else if (stated >= 0 && (stated < found || stated > found + file->deleted_rows)) {
            fault(c->in, c->path, "column %s has %s, but the file's statistics say %" PRId64,
                  diag_show(column->name).text, amount_text(c->arena, found, "null"), stated);
        }
    }
    if (c->edges.count) qsort(c->edges.items, c->edges.count, sizeof(Edge), compare_edges);
    for (size_t i = 1; i < c->edges.count; i++)
        check_pair(c, c->edges.items[i - 1], c->edges.items[i]);
}

static void check_tag(FileCheck *c) {
    const DataFile *file = c->file;
    if (!file->layout_id && json_get_str(json_object_get(file->add, "tags"), "tarn.buckets").len)
        fault(c->in, c->path, "the file's bucket tag does not fit its number of rows");
    int buckets = MAX(c->table->layout.buckets, 1);
    if (c->is_tagged && file->buckets.count &&
        file->buckets.items[file->buckets.count - 1].bucket >= buckets)
        fault(c->in, c->path, "the file's tag has a bucket past the table's %d", buckets);
}

static MUST_USE bool check_rows(FileCheck *c) {
    const Table *table = c->table;
    const DataFile *file = c->file;
    c->scratch = arena_open(c->arena);
    c->is_tagged = file->layout_id == layout_id(&table->layout, table->columns);
    c->ranges = range_map(c->arena, &table->layout.ranges);
    c->span = range_span(&c->ranges, table->columns, file);
    c->nulls = NEW_ARRAY(c->arena, int64_t, table->columns.count);
    c->out_of_bounds = NEW_ARRAY(c->arena, bool, table->columns.count);
    check_tag(c);
    Table *part = table_without_files(c->arena, table);
    APPEND(c->arena, &part->files, *file);
    const DataFile *only = part->files.items;
    FileScanner *scanner = open_file_scanner(c->arena, c->in->connection->engine);
    TRY(scanner->scan(scanner, part, (FileList){&only, 1, 1}, &c->sink, c->in->diag));
    check_totals(c);
    c->in->rows += c->rows;
    return true;
}

// A scan of a whole table reads tarn's own files without the engine, and more strictly.
static MUST_USE bool check_own_reading(FileCheck *c) {
    const Table *table = c->table;
    DataFile file = *c->file;
    if (!is_own_file(&file) || !is_flat(table)) return true;
    Source *source = table_reader_open(c->arena, c->in->lake.runtime, c->in->lake.store, table,
                                       (ScanFiles){&(ScanFile){.file = &file}, 1, 1});
    Ints wanted = {0};
    Batch batch = {NEW_ARRAY(c->arena, Vector, table->columns.count), table->columns.count, 0};
    EACH (column, table->columns) {
        batch.columns[wanted.count] = vector_new(c->arena, column->type, BATCH_ROWS);
        APPEND(c->arena, &wanted, (int)wanted.count);
    }
    void *lane = source->open_lane(source, wanted);
    do {
        EACH (column, wanted) memset(batch.columns[*column].valid, 0xFF, BATCH_ROWS / 8);
        TRY(runtime_check(c->in->lake.runtime, c->in->diag) &&
            source->read(source, lane, &batch, &(int64_t){0}, c->in->diag));
    } while (batch.rows);
    return true;
}

static MUST_USE bool check_file(FileCheck *c) {
    Store *store = c->in->lake.store;
    Diag *diag = c->in->diag;
    Entry entry;
    roaring_bitmap_t *deleted;
    TRY(delta_file_path(store, c->table->folder, c->file->add, c->arena, &c->path, diag) &&
        store_stat(store, c->path, &entry, diag));
    if (entry.kind != ENTRY_FILE) return FAIL(diag, E_CORRUPT, NOWHERE, "the file is missing");
    if ((int64_t)entry.size != c->file->size) {
        return FAIL(diag, E_CORRUPT, NOWHERE,
                    "the file has %" PRIu64 " bytes, but the log gives its size as %" PRId64,
                    entry.size, c->file->size);
    }
    int64_t earlier_faults = c->in->fault_count;
    return table_deleted_rows(store, c->table, c->file, c->arena, &deleted, diag) &&
           check_rows(c) && (c->in->fault_count > earlier_faults || check_own_reading(c));
}

bool verify_file(Inspection *in, const Table *table, const DataFile *file, Arena *arena) {
    FileCheck c = {
        {.write = check_batch}, in, table, file, file->path, .lock = PTHREAD_MUTEX_INITIALIZER,
        .arena = arena};
    in->files++;
    return runtime_check(in->lake.runtime, in->diag) &&
           (check_file(&c) || fault_from_failure(in, c.path));
}
