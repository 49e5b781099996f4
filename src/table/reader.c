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

// A file that lanes share. The reader is one of its users until its last row group is claimed.
typedef struct {
    Arena *arena;
    int users;
    const DataFile *data;
    InFile *file;
    Footer footer;
    roaring_bitmap_t *deleted;
} OpenFile;

typedef struct {
    Source source;
    Runtime *runtime;
    Store *store;
    const Table *table;
    ScanFiles files;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    FileQueue *queue;
    OpenFile *open;  // That of `next`, if any of it has been claimed.
    Claim next;
} Reader;

// Where one wanted column of the open file comes from.
typedef struct {
    ChunkReader chunks;
    int leaf;        // Or -1 if it has one value throughout:
    Value constant;  // its partition's, or null because it was added later.
    bool is_row_id;
} Feed;

typedef struct {
    Ints wanted;
    Feed *feeds;
    OpenFile *open;
    int64_t split;
    uint64_t rows_left;  // In the row group.
    int64_t next_row;    // In the file.
    RowRanges ranges;    // None if all of the row group is wanted.
} Lane;

static void *open_lane(Source *source, Ints wanted) {
    Reader *r = (Reader *)source;
    pthread_mutex_lock(&r->lock);
    Lane *lane = CLONE(r->arena, (Lane){wanted, .feeds = NEW_ARRAY(r->arena, Feed, wanted.count)});
    for (size_t i = 0; i < wanted.count; i++) {
        lane->feeds[i].leaf = -1;
        lane->feeds[i].is_row_id = wanted.items[i] == (int)source->columns.count;
        if (lane->feeds[i].is_row_id) continue;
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

KnownFile known_data_file(Arena *arena, const Table *table, const DataFile *data) {
    return (KnownFile){data_file_path(arena, table, data), (uint64_t)MAX(data->size, 0)};
}

static int64_t rows_within(RowRanges ranges, RowRange rows) {
    int64_t count = 0;
    EACH (range, ranges) count += MAX(MIN(range->end, rows.end) - MAX(range->first, rows.first), 0);
    return count;
}

static RowRange rows_of(const GroupPlace *group) {
    return (RowRange){(int64_t)group->first_row, (int64_t)(group->first_row + group->rows)};
}

bool group_meets_ranges(const GroupPlace *group, RowRanges ranges) {
    return !ranges.count || rows_within(ranges, rows_of(group));
}

static void leave_file(OpenFile **open) {
    if (*open && !--(*open)->users) arena_close((*open)->arena);
    *open = NULL;
}

static bool join_file(const Reader *r, Lane *lane, Diag *diag) {
    if (lane->open == r->open) return true;
    leave_file(&lane->open);
    const OpenFile *open = r->open;
    for (size_t i = 0; i < lane->wanted.count; i++) {
        if (!lane->feeds[i].is_row_id &&
            !find_file_column(r->table, open->data, &open->footer, lane->wanted.items[i],
                              &lane->feeds[i].leaf, &lane->feeds[i].constant))
            return fail_damaged(open->file, diag);
    }
    lane->open = r->open;
    lane->open->users++;
    return true;
}

// All lanes want the same columns.
static void expect_chunks(const Reader *r, const Lane *lane) {
    const OpenFile *open = lane->open;
    assert(open);
    ByteRanges chunks = {0};
    EACH (group, open->footer.groups) {
        if (!group_meets_ranges(group, r->files.items[r->next.file].ranges)) continue;
        for (const Feed *feed = lane->feeds; feed < lane->feeds + lane->wanted.count; feed++) {
            if (feed->leaf < 0) continue;
            const ChunkPlace *chunk = &group->chunks.items[feed->leaf];
            APPEND(open->arena, &chunks, (ByteRange){chunk->offset, chunk->size});
        }
    }
    in_file_expect(open->file, chunks, READ_ONCE);
}

static bool read_outline(const Reader *r, OpenFile *open, Diag *diag) {
    const DataFile *data = open->data;
    TRY(file_queue_take(r->queue, r->next.file, open->arena, &open->file, diag) &&
        footer_read(open->arena, open->file, &open->footer, diag));
    if (data->deleted_rows)
        TRY(table_deleted_rows(r->store, r->table, data, open->arena, &open->deleted, diag));
    uint64_t rows = open->footer.rows;
    return (rows && (data->rows < 0 || rows == (uint64_t)data->rows)) ||
           fail_damaged(open->file, diag);
}

static bool open_next_file(Reader *r, Lane *lane, Diag *diag) {
    leave_file(&lane->open);
    Arena *arena = arena_open(r->arena);
    r->open = CLONE(arena, (OpenFile){arena, 1, .data = r->files.items[r->next.file].file});
    bool ok = read_outline(r, r->open, diag) && join_file(r, lane, diag);
    ok ? expect_chunks(r, lane) : leave_file(&r->open);
    return ok;
}

// Only a file's footer tells whether its next row group is its last.
static bool claim_group(Reader *r, Lane *lane, Claim *out, Diag *diag) {
    pthread_mutex_lock(&r->lock);
    *out = r->next;
    bool ended = out->file == r->files.count,
         ok = ended || (r->open ? join_file(r, lane, diag) : open_next_file(r, lane, diag));
    if (ok && !ended) {
        bool is_last = out->group + 1 == r->open->footer.groups.count;
        r->next = (Claim){out->file + is_last, is_last ? 0 : out->group + 1, out->split + 1};
        if (is_last) leave_file(&r->open);
    }
    pthread_mutex_unlock(&r->lock);
    return ok;
}

static bool load_group(Lane *lane, const GroupPlace *group, RowRanges ranges, Diag *diag) {
    if (!group_meets_ranges(group, ranges)) return true;
    bool is_whole = rows_within(ranges, rows_of(group)) == (int64_t)group->rows;
    lane->ranges = is_whole ? (RowRanges){0} : ranges;
    for (Feed *feed = lane->feeds; feed < lane->feeds + lane->wanted.count; feed++) {
        if (feed->leaf < 0) continue;
        ChunkPlace chunk = group->chunks.items[feed->leaf];
        TRY(in_file_read(lane->open->file, chunk.offset,
                         buffer_reuse(&feed->chunks.chunk, chunk.size), chunk.size, diag));
        chunk_reader_start(&feed->chunks, lane->open->footer.leaves.items[feed->leaf]);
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

static void fill_ids(Vector *out, size_t rows, int64_t first) {
    for (size_t row = 0; row < rows; row++) ((int64_t *)out->data)[row] = first + (int64_t)row;
}

// A batch ends where any column's page does, so that its text stays in place.
static bool take_batch(const Reader *r, Lane *lane, Batch *batch) {
    batch->rows = MIN(lane->rows_left, BATCH_ROWS);
    for (size_t i = 0; i < lane->wanted.count; i++) {
        size_t ready = BATCH_ROWS;
        TRY(lane->feeds[i].leaf < 0 || chunk_reader_ready(&lane->feeds[i].chunks, &ready));
        batch->rows = MIN(batch->rows, ready);
    }
    for (size_t i = 0; i < lane->wanted.count; i++) {
        Feed *feed = &lane->feeds[i];
        if (feed->is_row_id) {
            fill_ids(&batch->columns[i], batch->rows,
                     first_row_id(r->table, lane->open->data) + lane->next_row);
        } else if (feed->leaf < 0) {
            fill_constant(&batch->columns[i], batch->rows, &feed->constant);
        } else {
            TRY(chunk_reader_take(&feed->chunks, batch->rows, &batch->columns[i]));
        }
    }
    lane->next_row += (int64_t)batch->rows;
    lane->rows_left -= batch->rows;
    return true;
}

// With no rows left, `valid` is all set again.
static void drop_unwanted(Lane *lane, Batch *batch) {
    RowCursor deleted = {.sets = &lane->open->deleted};
    uint16_t kept[BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        kept[count] = (uint16_t)row;
        int64_t place = lane->next_row - (int64_t)(batch->rows - row);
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
            RowRanges ranges = r->files.items[claim.file].ranges;
            TRY(load_group(lane, &lane->open->footer.groups.items[claim.group], ranges, diag));
        }
        *split = lane->split;
        if (!take_batch(r, lane, batch)) return fail_damaged(lane->open->file, diag);
        if (lane->open->deleted || lane->ranges.count) drop_unwanted(lane, batch);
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
                          ScanFiles files) {
    Reader *r = CLONE(arena, (Reader){{.columns = table->columns,
                                       .open_lane = open_lane,
                                       .read = read_batch,
                                       .finish = release_lanes},
                                      runtime,
                                      store,
                                      table,
                                      files,
                                      PTHREAD_MUTEX_INITIALIZER,
                                      .arena = arena_open(arena)});
    KnownFiles known = {0};
    DataFiles data = {0};
    EACH (kept, files) {
        const DataFile *file = kept->file;
        r->source.estimated_rows += (uint64_t)MAX(file->rows - file->deleted_rows, 0);
        APPEND(r->arena, &known, known_data_file(r->arena, table, file));
        APPEND(r->arena, &data, *file);
    }
    r->source.most_lanes = affordable_threads(runtime, data, GROUP_AND_PAGES);
    r->queue = file_queue_open(r->arena, store, known, READ_FOOTER_FIRST);
    return &r->source;
}
