#include "table/reader.h"

#include <pthread.h>

#include "delta/types.h"
#include "parquet/chunk_reader.h"
#include "table/change/row_id.h"
#include "table/output.h"

enum { GROUP_AND_PAGES = 2 };  // What a lane holds, in row groups.

// A row group that is yet to be read.
typedef struct {
    size_t file, group;
    int64_t split;
} Claim;

typedef struct {
    Source source;
    Runtime *runtime;
    Store *store;
    const Table *table;
    DataFiles files;
    const RowRanges *ranges;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    Claim next;
} Reader;

// Where one wanted column of the open file comes from.
typedef struct {
    ChunkReader chunks;
    int leaf;        // Or -1 if it has one value throughout:
    Value constant;  // its partition's, or null because it was added later.
} Feed;

typedef struct {
    Ints wanted;
    Feed *feeds;
    Arena *file_arena;
    const DataFile *data;
    InFile *file;
    Footer footer;
    int64_t split;
    uint64_t rows_left;  // In the row group.
    int64_t next_row;    // In the file.
    roaring_bitmap_t *deleted;
    RowRanges ranges;  // None if all of the row group is wanted.
} Lane;

static void *open_lane(Source *source, Ints wanted) {
    Reader *r = (Reader *)source;
    pthread_mutex_lock(&r->lock);
    Lane *lane = CLONE(r->arena, (Lane){wanted, NEW_ARRAY(r->arena, Feed, wanted.count),
                                        .file_arena = arena_open(r->arena)});
    for (size_t i = 0; i < wanted.count; i++) {
        chunk_reader_open(&lane->feeds[i].chunks, r->arena, &r->runtime->budget,
                          source->columns.items[wanted.items[i]].type);
    }
    pthread_mutex_unlock(&r->lock);
    return lane;
}

bool find_file_column(const Table *table, const DataFile *data, const Footer *footer, int place,
                      int *leaf, Value *constant) {
    Column column = table->columns.items[place];
    int part = ints_find(table->layout.partition_columns, place);
    *constant = part < 0 ? value_null(column.type) : data->partition.items[part];
    return footer_find_leaf(footer, column.name, delta_stored_type(column.type), leaf) &&
           (*leaf >= 0 || column.type.nullable || !constant->null);
}

static bool open_file(const Reader *r, Lane *lane, const DataFile *data, Diag *diag) {
    if (lane->data == data) return true;
    arena_reset(lane->file_arena);
    lane->data = NULL;
    Str path = data_file_path(lane->file_arena, r->table, data);
    TRY(store_open_file(r->store, path, lane->file_arena, &lane->file, diag) &&
        footer_read(lane->file_arena, lane->file, &lane->footer, diag));
    lane->deleted = NULL;
    if (data->deleted_rows)
        TRY(table_deleted_rows(r->store, r->table, data, lane->file_arena, &lane->deleted, diag));
    lane->data = data;
    uint64_t rows = lane->footer.rows;
    bool fits = rows && (data->rows < 0 || rows == (uint64_t)data->rows);
    for (size_t i = 0; fits && i < lane->wanted.count; i++)
        fits = find_file_column(r->table, data, &lane->footer, lane->wanted.items[i],
                                &lane->feeds[i].leaf, &lane->feeds[i].constant);
    if (!fits) lane->data = NULL;
    return fits || fail_damaged(lane->file, diag);
}

// Only a file's footer tells whether its next row group is its last.
static bool claim_group(Reader *r, Lane *lane, Claim *out, Diag *diag) {
    pthread_mutex_lock(&r->lock);
    *out = r->next;
    bool ended = out->file == r->files.count,
         ok = ended || open_file(r, lane, &r->files.items[out->file], diag);
    if (ok && !ended) {
        bool is_last = out->group + 1 == lane->footer.groups.count;
        r->next = (Claim){out->file + is_last, is_last ? 0 : out->group + 1, out->split + 1};
    }
    pthread_mutex_unlock(&r->lock);
    return ok;
}

static int64_t rows_within(RowRanges ranges, RowRange rows) {
    int64_t count = 0;
    EACH (range, ranges) count += MAX(MIN(range->end, rows.end) - MAX(range->first, rows.first), 0);
    return count;
}

static bool load_group(Lane *lane, const GroupPlace *group, RowRanges ranges, Diag *diag) {
    RowRange rows = {(int64_t)group->first_row, (int64_t)(group->first_row + group->rows)};
    int64_t wanted = rows_within(ranges, rows);
    if (ranges.count && !wanted) return true;
    lane->ranges = wanted == rows.end - rows.first ? (RowRanges){0} : ranges;
    for (Feed *feed = lane->feeds; feed < lane->feeds + lane->wanted.count; feed++) {
        if (feed->leaf < 0) continue;
        ChunkPlace chunk = group->chunks.items[feed->leaf];
        TRY(in_file_read(lane->file, chunk.offset, buffer_reuse(&feed->chunks.chunk, chunk.size),
                         chunk.size, diag));
        chunk_reader_start(&feed->chunks, lane->footer.leaves.items[feed->leaf]);
    }
    lane->rows_left = group->rows;
    lane->next_row = (int64_t)group->first_row;
    return true;
}

static void fill_constant(Vector *out, size_t rows, const Value *value) {
    if (value->null) {
        memset(out->valid, 0, (rows + 63) / 64 * sizeof *out->valid);
        return;
    }
    vector_set(out, 0, value);
    size_t width = type_width(out->type);
    for (size_t done = 1; done < rows; done *= 2)
        memcpy((char *)out->data + done * width, out->data, MIN(done, rows - done) * width);
}

// A batch ends where any column's page does, so that its text stays in place.
static bool take_batch(Lane *lane, Batch *batch) {
    batch->rows = MIN(lane->rows_left, BATCH_ROWS);
    for (size_t i = 0; i < lane->wanted.count; i++) {
        size_t ready = BATCH_ROWS;
        TRY(lane->feeds[i].leaf < 0 || chunk_reader_ready(&lane->feeds[i].chunks, &ready));
        batch->rows = MIN(batch->rows, ready);
    }
    for (size_t i = 0; i < lane->wanted.count; i++) {
        Feed *feed = &lane->feeds[i];
        if (feed->leaf < 0) fill_constant(&batch->columns[i], batch->rows, &feed->constant);
        TRY(feed->leaf < 0 || chunk_reader_take(&feed->chunks, batch->rows, &batch->columns[i]));
    }
    lane->rows_left -= batch->rows;
    return true;
}

// With no rows left, `valid` is all set again.
static void drop_unwanted(Lane *lane, Batch *batch) {
    RowCursor deleted = {.sets = &lane->deleted};
    uint16_t kept[BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        kept[count] = (uint16_t)row;
        int64_t place = lane->next_row++;
        count += !row_cursor_holds(&deleted, place) &&
                 (!lane->ranges.count || rows_within(lane->ranges, (RowRange){place, place + 1}));
    }
    for (size_t i = 0; count < batch->rows && i < lane->wanted.count; i++) {
        Vector *column = &batch->columns[i];
        pick_rows(column, kept, count, column);
        if (!count && column->valid) memset(column->valid, 0xFF, BATCH_ROWS / 8);
    }
    batch->rows = count;
}

static bool read_batch(Source *source, void *state, Batch *batch, int64_t *split, Diag *diag) {
    Reader *r = (Reader *)source;
    Lane *lane = state;
    for (batch->rows = 0; !batch->rows;) {
        while (!lane->rows_left) {
            Claim claim;
            TRY(claim_group(r, lane, &claim, diag));
            if (claim.file == r->files.count) return true;
            lane->split = claim.split;
            RowRanges ranges = r->ranges ? r->ranges[claim.file] : (RowRanges){0};
            TRY(load_group(lane, &lane->footer.groups.items[claim.group], ranges, diag));
        }
        *split = lane->split;
        if (!take_batch(lane, batch)) return fail_damaged(lane->file, diag);
        if (lane->deleted || lane->ranges.count) drop_unwanted(lane, batch);
    }
    return true;
}

static bool release_lanes(Source *source, Diag *diag) {
    (void)diag;
    arena_reset(((Reader *)source)->arena);
    return true;
}

size_t affordable_threads(const Runtime *runtime, DataFiles files, size_t copies) {
    int64_t group_bytes = 1;
    EACH (file, files)
        group_bytes = MAX(group_bytes, file->size / MAX(file->rows / ROW_GROUP_ROWS, 1));
    size_t lane_bytes = copies * (size_t)MIN(group_bytes, MOST_ROW_GROUP_BYTES);
    return MIN(MAX(runtime->budget.limit / 2 / lane_bytes, 1), (size_t)runtime->threads);
}

Source *table_reader_open(Arena *arena, Runtime *runtime, Store *store, const Table *table,
                          DataFiles files, const RowRanges *ranges) {
    Reader *r =
        CLONE(arena, (Reader){{.columns = table->columns,
                               .most_lanes = affordable_threads(runtime, files, GROUP_AND_PAGES),
                               .open_lane = open_lane,
                               .read = read_batch,
                               .finish = release_lanes},
                              runtime,
                              store,
                              table,
                              files,
                              ranges,
                              PTHREAD_MUTEX_INITIALIZER,
                              .arena = arena_open(arena)});
    EACH (file, files)
        r->source.estimated_rows += (uint64_t)MAX(file->rows - file->deleted_rows, 0);
    return &r->source;
}
