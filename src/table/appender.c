#include "table/appender.h"

#include "catalog/bucket.h"
#include "table/draft.h"
#include "table/file_stats.h"
#include "table/streamer.h"

struct Appender {
    const TableTarget *target;
    const RowFormat *format;
    Streamer *streamer;
};

static bool begin_file(void *appender, Arena *arena, StreamedFile *file, Diag *diag) {
    const TableTarget *target = ((Appender *)appender)->target;
    file->name = target_name_file(target, (Values){0});
    Str path = data_file_path(arena, target->table, &(DataFile){.path = file->name});
    return store_new_file(target->store, path, arena, &file->out, diag);
}

Appender *appender_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                        const RowFormat *format) {
    const Layout *layout = &target->table->layout;
    bool keeps_order = layout->clustered.count;
    if (layout->distribution_key.count || layout->partition_columns.count ||
        layout->ranges.partitioned || (keeps_order && target->compacts))
        return NULL;
    // Only sorted rows settle the number of buckets.
    if (!keeps_order && !layout->buckets && layout->distribution != DISTRIBUTION_NONE) return NULL;
    Appender *a = CLONE(arena, (Appender){target, .format = format});
    a->streamer = streamer_open(arena_open(arena),
                                (Streaming){runtime, target->table->columns, &format->schema, false,
                                            begin_file, .context = a, .keeps_order = keeps_order});
    return a;
}

bool appender_write(Appender *a, int worker, const Batch *batch, Diag *diag) {
    if (a->target->rows_encoded) *a->target->rows_encoded += batch->rows;
    return streamer_write(a->streamer, worker, batch, diag);
}

// Each bucket gets the rows that dealing them out in turn would give it, from where the rows before
// left off.
static BucketRuns share_out(Arena *arena, int buckets, int64_t rows_before, int64_t rows) {
    BucketRuns runs = {0};
    int64_t first = 0, next_in_turn = rows_before % buckets;
    for (int bucket = 0; bucket < buckets; bucket++) {
        int64_t count =
            rows / buckets + ((bucket + buckets - next_in_turn) % buckets < rows % buckets);
        if (count) APPEND(arena, &runs, (BucketRun){bucket, first, count});
        first += count;
    }
    return runs;
}

bool appender_finish(Appender *a, const Layout *settled, Arena *results, DataFiles *files,
                     Diag *diag) {
    const Table *table = a->target->table;
    StreamedFiles streamed;
    TRY(streamer_finish(a->streamer, &streamed, diag));
    int64_t rows_before = target_rows_before(a->target);
    EACH (file, *files) rows_before += file->rows;
    EACH (file, streamed) {
        DataFile data = {
            .path = file->name, .size = (int64_t)file->size, .rows = (int64_t)file->rows};
        if (settled->buckets) {
            data.layout_id = layout_id(settled, table->columns);
            data.buckets = share_out(results, settled->buckets, rows_before, data.rows);
        }
        data.stats = file_stats(results, &data, file->groups, a->format, (Ints){0});
        APPEND(results, files, data);
        rows_before += data.rows;
    }
    return true;
}
