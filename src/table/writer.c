#include "table/writer.h"

#include <pthread.h>

#include "table/appender.h"
#include "table/buckets.h"
#include "table/draft.h"
#include "table/output.h"
#include "table/sort/ascent.h"
#include "table/sort/intake.h"

// Rows that come in order are still sorted up to this much, so that a small insert is one file.
enum { HUDDLES = 1024, LEAST_ASCENT_BYTES = 16 << 20 };

typedef struct {
    Arena *arena, *batch_arena;
    uint64_t rows_sorted, bytes_sorted, rows_appended;
    Ascent ascent;
} Worker;

typedef struct {
    Sink sink;
    Arena *results, *arena;
    Runtime *runtime;
    TableTarget target;
    RowFormat format;
    Worker *workers;
    RowPacker **packers;
    Appender *appender;  // If there is one, it takes the rows that need no sorting.
    // The first rows set up the rest, since only then are the layout and the budget known.
    pthread_mutex_t lock;
    Router *router;
    Buckets *buckets;
    Sorter *sorter;
    Output *output;
} TableWriter;

static bool start_writer(TableWriter *w, Diag *diag) {
    const Layout *layout = target_layout(&w->target);
    TRY(router_open(arena_open(w->arena), w->runtime, &w->target, layout, &w->router, diag));
    w->buckets = buckets_open(w->arena, w->runtime, &w->target, layout, &w->format);
    w->sorter = sorter_open(w->arena, w->runtime, w->target.store, w->format.key.is_long,
                            buckets_regroup(w->buckets), w->buckets);
    return true;
}

static bool start_worker(TableWriter *w, int index, Diag *diag) {
    Worker *worker = &w->workers[index];
    pthread_mutex_lock(&w->lock);
    bool ok = w->sorter || start_writer(w, diag);
    worker->arena = arena_open(w->arena);
    pthread_mutex_unlock(&w->lock);
    TRY(ok);
    worker->batch_arena = arena_open(worker->arena);
    ascent_open(&worker->ascent, worker->arena, &w->runtime->budget, &w->format.key);
    w->packers[index] = packer_open(worker->arena, w->runtime, &w->format, index);
    return true;
}

static bool check_nulls(const Table *table, const Batch *batch, Diag *diag) {
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->type.nullable && vector_has_null(&batch->columns[i], batch->rows))
            return FAIL(diag, E_NULL_VALUE, NOWHERE, "column '%.*s' of table '%.*s' cannot be null",
                        STR_ARG(column->name), STR_ARG(table->name.table));
    }
    return true;
}

static inline size_t huddle_of(uint32_t group) {
    return (group_partition(group) * 61 + group_bucket(group)) % HUDDLES;
}

// Packing a group's rows side by side makes gathering them later touch far fewer pages.
static void huddle_groups(Routed *routed, Arena *arena) {
    size_t count = routed->selection.count;
    uint32_t differences = 0;
    for (size_t i = 0; i < count; i++) differences |= routed->groups[i] ^ routed->groups[0];
    if (!differences) return;
    uint16_t places[HUDDLES + 1] = {0};
    for (size_t i = 0; i < count; i++) places[huddle_of(routed->groups[i]) + 1]++;
    for (size_t i = 1; i < HUDDLES; i++) places[i] += places[i - 1];
    uint16_t *rows = NEW_ARRAY(arena, uint16_t, count);
    uint32_t *groups = NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        size_t place = places[huddle_of(routed->groups[i])]++;
        rows[place] = routed->selection.rows[i];
        groups[place] = routed->groups[i];
    }
    routed->selection.rows = rows;
    routed->groups = groups;
}

typedef struct {
    Buckets *buckets;
    const uint32_t *groups;
    uint64_t *bytes;
} Grouping;

static void place_in_groups(const void *context, int worker, RowRefs refs, size_t first) {
    const Grouping *grouping = context;
    uint64_t bytes = 0;
    for (size_t i = 0; i < refs.count; i++) {
        refs.items[i].group = grouping->groups[first + i];
        bytes += refs.items[i].size;
    }
    *grouping->bytes += bytes;
    buckets_tally(grouping->buckets, worker, refs);
}

static bool sort_batch(TableWriter *w, int index, const Batch *batch, Diag *diag) {
    Worker *worker = &w->workers[index];
    arena_reset(worker->batch_arena);
    Routed routed;
    TRY(router_route(w->router, batch, worker->batch_arena, &routed, diag));

    worker->rows_sorted += routed.selection.count;
    buckets_assign(w->buckets, &routed, worker->batch_arena);
    huddle_groups(&routed, worker->batch_arena);
    Intake intake = {w->runtime,
                     w->target.table,
                     w->sorter,
                     w->packers[index],
                     index,
                     place_in_groups,
                     &(Grouping){w->buckets, routed.groups, &worker->bytes_sorted}};
    return take_rows_in(intake, routed.selection, diag);
}

static bool write_batch(Sink *sink, int index, const Batch *batch, Order order, Diag *diag) {
    (void)order;
    TableWriter *w = (TableWriter *)sink;
    Worker *worker = &w->workers[index];
    assert(batch->rows <= BATCH_ROWS && batch->column_count == w->target.table->columns.count);
    if (!batch->rows) return true;
    TRY(runtime_check(w->runtime, diag) && check_nulls(w->target.table, batch, diag));
    if (!w->appender || w->format.key.parts.count) {
        if (!w->packers[index]) TRY(start_worker(w, index, diag));
        bool ascends = w->appender && ascent_holds(&worker->ascent, batch);
        if (!ascends || worker->bytes_sorted < LEAST_ASCENT_BYTES)
            return sort_batch(w, index, batch, diag);
    }
    worker->rows_appended += batch->rows;
    return appender_write(w->appender, index, batch, diag);
}

static bool write_sorted(void *writer, RowRefs rows, Diag *diag) {
    TableWriter *w = writer;
    buckets_share_out(w->buckets, rows);
    return output_write(w->output, rows, diag);
}

static bool write_held_rows(TableWriter *w, double share, const Layout **layout, DataFiles *files,
                            Diag *diag) {
    packers_publish(w->packers, w->arena, w->runtime, &w->format);
    for (int i = 0; i < w->runtime->threads; i++) {
        if (w->workers[i].arena) arena_close(w->workers[i].arena);
    }
    Tuples partitions = router_partitions(w->router);
    TRY(sorter_seal(w->sorter, diag));
    TRY(buckets_settle(w->buckets, *layout, w->sorter, share, partitions, w->results, layout,
                       diag));
    w->output =
        output_open(w->arena, w->results, w->runtime, &w->target, *layout, &w->format, partitions);
    return sorter_drain(w->sorter, write_sorted, w, diag) && output_finish(w->output, files, diag);
}

static bool finish(Sink *sink, Diag *diag) {
    TableWriter *w = (TableWriter *)sink;
    uint64_t sorted = 0, appended = 0;
    for (int i = 0; i < w->runtime->threads; i++) {
        sorted += w->workers[i].rows_sorted;
        appended += w->workers[i].rows_appended;
    }
    sink->rows_written += sorted + appended;
    const Layout *layout = target_layout(&w->target);
    DataFiles files = {0};
    bool ok = !sorted || write_held_rows(w, (double)sorted / (double)(sorted + appended), &layout,
                                         &files, diag);
    ok = ok && (!appended || appender_finish(w->appender, layout, w->results, &files, diag));
    arena_close(w->arena);
    TRY(ok);
    sink->files_written = files.count;
    EACH (file, files) sink->bytes_written += file->size;
    target_add_files(&w->target, files, layout);
    return true;
}

bool table_writer_open(Arena *arena, Runtime *runtime, const TableTarget *target, Sink **out,
                       Diag *diag) {
    const Table *table = target->table;
    if (table->layout.partition_columns.count == table->columns.count)
        return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                    "table '%.*s' has only partition columns, which Delta Lake cannot store",
                    STR_ARG(table->name.table));
    TableWriter *w = NEW(arena, TableWriter);
    *w = (TableWriter){.sink = {.write = write_batch, .finish = finish},
                       .results = arena,
                       .arena = arena_open(arena),
                       .runtime = runtime,
                       .target = *target,
                       .format = row_format_make(arena, table->columns, &table->layout),
                       .workers = NEW_ARRAY(arena, Worker, runtime->threads),
                       .packers = NEW_ARRAY(arena, RowPacker *, runtime->threads),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    w->appender = appender_open(w->arena, runtime, &w->target, &w->format);
    *out = &w->sink;
    return true;
}
