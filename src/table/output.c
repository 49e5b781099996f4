#include "table/output.h"

#include <pthread.h>
#include <stdlib.h>

#include "catalog/bucket.h"
#include "table/file_stats.h"
#include "table/unpack.h"

// Bytes are those of packed rows, about three times what reaches the disk.
enum {
    LEAST_ROW_GROUP_BYTES = 256 << 10,
    FILE_BYTES = 256 << 20,
    MOST_OPEN_FILES = 64,
    MOST_OPEN_CHUNKS = 16 << 10,  // Their summaries wait in memory for the footer.
    SYNCING_THREADS = 16,  // They only wait, and a file system commits waiting syncs together.
};

typedef struct {
    Arena *arena;
    OutFile *out;
    DataFile data;
    uint32_t last_group;
    size_t packed_bytes;
    RowGroups groups;
    size_t placed_groups;  // Those that have their offset; `data.size` is where the next goes.
} OpenFile;

// A row group that is yet to be written.
typedef struct {
    OpenFile *file;
    size_t index;
    RowRefs rows;
    Arena *arena;
} Piece;

// One thread's working space.
typedef struct {
    Arena *arena;
    Unpacker *unpacker;
    ChunkEncoder *encoder;
    Buffer encoded;
} Encoder;

struct Output {
    Arena *arena, *results;
    Runtime *runtime;
    const TableTarget *target;
    const Layout *layout;
    uint64_t layout_id;
    const RowFormat *format;
    Tuples partitions;
    size_t row_group_bytes;
    Encoder *encoders;
    LIST(OpenFile *) open_files;
    size_t open_chunks;
    LIST(Piece) pieces;
    atomic_size_t next_piece;
    pthread_mutex_t lock;  // For `placed_groups` and sizes.
    pthread_cond_t placed;
    DataFiles files;
};

Output *output_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target,
                    const Layout *layout, const RowFormat *format, Tuples partitions) {
    bool has_buckets = layout->distribution != DISTRIBUTION_NONE;
    // Encoding takes up to four times a row group's bytes, and gets a quarter of the budget.
    size_t affordable_bytes = runtime->budget.limit / 16 / runtime->threads;
    Output *o = NEW(arena, Output);
    *o = (Output){
        .arena = arena,
        .results = results,
        .runtime = runtime,
        .target = target,
        .layout = layout,
        .layout_id = has_buckets ? layout_id(layout, target->table->columns) : 0,
        .format = format,
        .partitions = partitions,
        .row_group_bytes = MAX(MIN(affordable_bytes, MOST_ROW_GROUP_BYTES), LEAST_ROW_GROUP_BYTES),
        .encoders = NEW_ARRAY(arena, Encoder, runtime->threads),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .placed = PTHREAD_COND_INITIALIZER};
    for (int i = 0; i < runtime->threads; i++) o->encoders[i].arena = arena_open(arena);
    return o;
}

static Str encode_piece(Output *o, Encoder *e, const Piece *piece) {
    if (!e->unpacker) {
        e->unpacker = unpacker_open(e->arena, &o->runtime->budget, o->format);
        e->encoder = chunk_encoder_open(e->arena, &o->runtime->budget);
        buffer_open(&e->encoded, e->arena, &o->runtime->budget);
    }
    const ColumnValues *values = unpack_rows(e->unpacker, piece->rows);
    ChunkSummary *chunks = piece->file->groups.items[piece->index].chunks;
    e->encoded.len = 0;
    for (size_t i = 0; i < o->format->columns.count; i++)
        chunks[i] = chunk_encode(e->encoder, o->format->schema.leaves.items[i], &values[i],
                                 piece->arena, &e->encoded);
    return buffer_str(&e->encoded);
}

// Row groups lie in their order, so each waits until the size of the one before it is known.
static uint64_t place_piece(Output *o, const Piece *piece, size_t bytes) {
    OpenFile *file = piece->file;
    pthread_mutex_lock(&o->lock);
    while (file->placed_groups != piece->index) pthread_cond_wait(&o->placed, &o->lock);
    uint64_t offset = file->groups.items[file->placed_groups++].offset = file->data.size;
    file->data.size += (int64_t)bytes;
    pthread_cond_broadcast(&o->placed);
    pthread_mutex_unlock(&o->lock);
    return offset;
}

// A task takes the next piece rather than its own, so that a cancelled one leaves no gap for the
// others to wait on.
static bool write_piece(void *output, size_t index, int worker, Diag *diag) {
    (void)index;
    Output *o = output;
    const Piece *piece = &o->pieces.items[atomic_fetch_add(&o->next_piece, 1)];
    Str bytes = encode_piece(o, &o->encoders[worker], piece);
    return out_file_write(piece->file->out, place_piece(o, piece, bytes.len), bytes, diag);
}

static int compare_indexes(const void *a, const void *b) {
    size_t left = ((const Piece *)a)->index, right = ((const Piece *)b)->index;
    return (left > right) - (left < right);
}

// Threads that are in different files never wait for one another.
static bool write_pieces(Output *o, Diag *diag) {
    if (o->pieces.count) qsort(o->pieces.items, o->pieces.count, sizeof(Piece), compare_indexes);
    atomic_store(&o->next_piece, 0);
    TRY(runtime_parallel(o->runtime, o->pieces.count, write_piece, o, diag));
    o->pieces.count = 0;
    return true;
}

static bool finish_file(void *output, size_t index, int worker, Diag *diag) {
    (void)worker;
    Output *o = output;
    OpenFile *file = o->open_files.items[index];
    Builder footer = {.arena = file->arena};
    footer_encode(&footer, &o->format->schema, file->groups);
    TRY(out_file_write(file->out, file->data.size, builder_str(&footer), diag));
    file->data.size += (int64_t)footer.len;
    return out_file_finish(file->out, diag);
}

static bool close_files(Output *o, Diag *diag) {
    TRY(write_pieces(o, diag));
    Runtime syncing = {.threads = SYNCING_THREADS};
    TRY(runtime_parallel(&syncing, o->open_files.count, finish_file, o, diag));
    EACH (each, o->open_files) {
        OpenFile *file = *each;
        file->data.stats = file_stats(o->results, &file->data, file->groups, o->format,
                                      o->layout->partition_columns);
        APPEND(o->results, &o->files, file->data);
        arena_close(file->arena);
    }
    o->open_files.count = o->open_chunks = 0;
    return true;
}

static bool open_file(Output *o, Values partition, OpenFile **out, Diag *diag) {
    if (o->open_files.count == MOST_OPEN_FILES || o->open_chunks > MOST_OPEN_CHUNKS)
        TRY(close_files(o, diag));
    Arena *arena = arena_open(o->arena);
    OpenFile *file = *out = CLONE(arena, (OpenFile){.arena = arena});
    DataFile *data = &file->data;
    EACH (value, partition) APPEND(o->results, &data->partition, value_copy(o->results, *value));
    data->path = insert_stage_file(o->target->insert, data->partition);
    data->size = (int64_t)PARQUET_MAGIC.len;
    data->layout_id = o->layout_id;
    APPEND(o->arena, &o->open_files, file);
    Str path =
        str_format(arena, "%.*s/%.*s", STR_ARG(o->target->table->folder), STR_ARG(data->path));
    return store_new_file(o->target->store, path, arena, &file->out, diag) &&
           out_file_write(file->out, 0, PARQUET_MAGIC, diag);
}

// A full file goes on to the end of its bucket, up to twice its size.
static bool file_for_group(Output *o, uint32_t group, OpenFile **out, Diag *diag) {
    OpenFile *last = o->open_files.count ? o->open_files.items[o->open_files.count - 1] : NULL;
    if (last && group_partition(last->last_group) == group_partition(group) &&
        last->packed_bytes < (size_t)FILE_BYTES * (last->last_group == group ? 2 : 1)) {
        *out = last;
        return true;
    }
    return open_file(o, o->partitions.items[group_partition(group)], out, diag);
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

static void note_stretch(Output *o, OpenFile *file, uint32_t group, Stretch stretch) {
    DataFile *data = &file->data;
    if (o->layout_id) {
        if (!data->rows || file->last_group != group)
            APPEND(o->results, &data->buckets,
                   (BucketRun){(int)group_bucket(group), data->rows, 0});
        data->buckets.items[data->buckets.count - 1].rows += (int64_t)stretch.rows;
    }
    data->rows += (int64_t)stretch.rows;
    file->packed_bytes += stretch.bytes;
    file->last_group = group;
}

// A row group is whole buckets of one partition, or a part of one bucket that is too large.
static size_t fill_row_group(Output *o, OpenFile *file, RowRefs rows) {
    uint32_t group = rows.items->group;
    bool is_part = file->data.rows && file->last_group == group;
    // A bucket may run over by half, rather than leave a sliver.
    size_t longest = ROW_GROUP_ROWS + ROW_GROUP_ROWS / 2;
    bool ends_soon = rows.count <= longest || rows.items[longest].group != group;
    Stretch all = measure_group(rows, ends_soon ? longest : ROW_GROUP_ROWS, o->row_group_bytes);
    note_stretch(o, file, group, all);
    while (!is_part && all.rows < MIN(rows.count, ROW_GROUP_ROWS) &&
           all.bytes < o->row_group_bytes) {
        RowRefs rest = {rows.items + all.rows, rows.count - all.rows};
        if (group_partition(rest.items->group) != group_partition(group)) break;
        Stretch next =
            measure_group(rest, ROW_GROUP_ROWS - all.rows, o->row_group_bytes - all.bytes);
        if (!next.ends_group) break;
        note_stretch(o, file, rest.items->group, next);
        all.rows += next.rows;
        all.bytes += next.bytes;
    }
    return all.rows;
}

bool output_write(Output *o, RowRefs rows, Diag *diag) {
    while (rows.count) {
        OpenFile *file;
        TRY(file_for_group(o, rows.items->group, &file, diag));
        size_t count = fill_row_group(o, file, rows);
        APPEND(o->arena, &o->pieces,
               (Piece){file, file->groups.count, {rows.items, count}, arena_open(file->arena)});
        APPEND(
            file->arena, &file->groups,
            (RowGroup){.rows = count,
                       .chunks = NEW_ARRAY(file->arena, ChunkSummary, o->format->columns.count)});
        o->open_chunks += o->format->columns.count;
        rows = (RowRefs){rows.items + count, rows.count - count};
    }
    return write_pieces(o, diag);
}

bool output_finish(Output *o, DataFiles *files, Diag *diag) {
    TRY(close_files(o, diag));
    *files = o->files;
    return true;
}
