#include "table/output.h"

#include "catalog/bucket.h"
#include "catalog/ranges.h"
#include "parquet/column.h"
#include "table/file_writer.h"
#include "table/sort/unpack.h"

// Bytes are those of packed rows, about three times what reaches the disk.
enum { LEAST_ROW_GROUP_BYTES = 256 << 10, FILE_BYTES = 256 << 20 };
enum { LEAST_ROW_GROUP_ROWS = 16 << 10 };  // Smaller ones compress much less well.

// One thread's working space.
typedef struct {
    Arena *arena;
    Unpacker *unpacker;
    ChunkEncoder *encoder;
} Encoder;

struct Output {
    Arena *results;
    Runtime *runtime;
    const TableTarget *target;
    const Layout *layout;
    uint64_t layout_id;
    const RowFormat *format;
    Tuples partitions;
    size_t row_group_bytes;
    Encoder *encoders;
    FileWriter *writer;
    // The file that is being filled.
    NewFile *file;
    uint32_t last_group;
    size_t packed_bytes;
};

static bool encode_rows(void *output, const Piece *piece, int worker, Buffer *out, Diag *diag) {
    (void)diag;
    const Output *o = output;
    Encoder *e = &o->encoders[worker];
    if (!e->unpacker) {
        e->unpacker = unpacker_open(e->arena, &o->runtime->budget, o->format);
        e->encoder = chunk_encoder_open(e->arena, &o->runtime->budget);
    }
    const ColumnValues *values = unpack_rows(e->unpacker, *(const RowRefs *)piece->content);
    for (size_t i = 0; i < o->format->columns.count; i++)
        column_encode(e->encoder, &o->format->schema, i, &values[i], piece->arena, out,
                      piece->chunks);
    if (o->target->rows_encoded)
        *o->target->rows_encoded += ((const RowRefs *)piece->content)->count;
    return true;
}

// Encoding takes up to four times a row group's bytes, and gets a quarter of the budget.
size_t affordable_group_bytes(const Runtime *runtime) {
    size_t bytes = runtime->budget.limit / 16 / runtime->threads;
    return MAX(MIN(bytes, MOST_ROW_GROUP_BYTES), LEAST_ROW_GROUP_BYTES);
}

Output *output_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target,
                    const Layout *layout, const RowFormat *format, Tuples partitions) {
    bool has_buckets = layout->distribution != DISTRIBUTION_NONE;
    Output *o = NEW(arena, Output);
    *o = (Output){.results = results,
                  .runtime = runtime,
                  .target = target,
                  .layout = layout,
                  .layout_id = has_buckets ? layout_id(layout, target->table->columns) : 0,
                  .format = format,
                  .partitions = partitions,
                  .row_group_bytes = affordable_group_bytes(runtime),
                  .encoders = NEW_ARRAY(arena, Encoder, runtime->threads),
                  .writer = file_writer_open(arena, (FileWork){runtime, runtime->threads, target,
                                                               format, results, encode_rows, o})};
    for (int i = 0; i < runtime->threads; i++) o->encoders[i].arena = arena_open(arena);
    return o;
}

// A full file goes on to the end of its bucket, up to twice its size.
static bool choose_file(Output *o, uint32_t group, Diag *diag) {
    if (o->file && group_partition(o->last_group) == group_partition(group) &&
        o->packed_bytes < (size_t)FILE_BYTES * (o->last_group == group ? 2 : 1))
        return true;
    TRY(file_writer_begin(o->writer, o->partitions.items[group_partition(group)], &o->file, diag));
    o->file->data.layout_id = o->layout_id;
    o->file->data.range = range_tag(o->results, &o->layout->ranges, o->target->table->columns,
                                    group_partition(group));
    o->packed_bytes = 0;
    return true;
}

// Some rows of one group.
typedef struct {
    size_t rows, bytes;
    bool ends_group;
} Stretch;

// Stops at the row that reaches `most_bytes`.
static Stretch measure_group(RowRefs rows, size_t most_rows, size_t most_bytes) {
    uint32_t group = rows.items->group;
    size_t count = 0, bytes = 0, limit = MIN(rows.count, most_rows);
    while (count < limit && rows.items[count].group == group && bytes < most_bytes)
        bytes += rows.items[count++].size;
    return (Stretch){count, bytes, count == rows.count || rows.items[count].group != group};
}

static void note_stretch(Output *o, uint32_t group, Stretch stretch) {
    DataFile *data = &o->file->data;
    if (o->layout_id) {
        if (!data->rows || o->last_group != group)
            APPEND(o->results, &data->buckets,
                   (BucketRun){(int)group_bucket(group), data->rows, 0});
        data->buckets.items[data->buckets.count - 1].rows += (int64_t)stretch.rows;
    }
    data->rows += (int64_t)stretch.rows;
    o->packed_bytes += stretch.bytes;
    o->last_group = group;
}

// A row group is whole buckets of one partition, or a part of one bucket that is too large.
static size_t fill_row_group(Output *o, RowRefs rows, size_t most_rows) {
    uint32_t group = rows.items->group;
    bool is_part = o->file->data.rows && o->last_group == group;
    // A bucket may run over by half, rather than leave a sliver.
    size_t longest = most_rows + most_rows / 2;
    bool ends_soon = rows.count <= longest || rows.items[longest].group != group;
    Stretch all = measure_group(rows, ends_soon ? longest : most_rows, o->row_group_bytes);
    note_stretch(o, group, all);
    while (!is_part && all.rows < MIN(rows.count, most_rows) && all.bytes < o->row_group_bytes) {
        RowRefs rest = {rows.items + all.rows, rows.count - all.rows};
        if (group_partition(rest.items->group) != group_partition(group)) break;
        Stretch next = measure_group(rest, most_rows - all.rows, o->row_group_bytes - all.bytes);
        if (!next.ends_group) break;
        note_stretch(o, rest.items->group, next);
        all.rows += next.rows;
        all.bytes += next.bytes;
    }
    return all.rows;
}

// A middling write has smaller row groups, one for each thread. A share has some slack, since it
// ends where a bucket does.
bool output_write(Output *o, RowRefs rows, Diag *diag) {
    size_t share = (rows.count + rows.count / 16) / o->runtime->threads;
    size_t most_rows = MIN(MAX(share, LEAST_ROW_GROUP_ROWS), ROW_GROUP_ROWS);
    while (rows.count) {
        TRY(choose_file(o, rows.items->group, diag));
        size_t count = fill_row_group(o, rows, most_rows);
        file_writer_add(o->writer, count, CLONE(o->file->arena, (RowRefs){rows.items, count}));
        rows = (RowRefs){rows.items + count, rows.count - count};
    }
    return file_writer_flush(o->writer, diag);
}

bool output_finish(Output *o, DataFiles *files, Diag *diag) {
    return file_writer_finish(o->writer, files, diag);
}
