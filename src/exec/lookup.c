#include "exec/lookup.h"

#include "expr/compute.h"
#include "parquet/bounds.h"
#include "parquet/column_cursor.h"
#include "plan/bounds.h"
#include "plan/passes.h"
#include "table/change/row_id.h"
#include "table/reader.h"

typedef struct {
    int place;
    ColumnCursor cursor;
    int leaf;        // Or -1 if it has one value throughout the file:
    Value constant;  // its partition's, or null because it was added later.
} Feed;

typedef struct {
    Source source;
    Runtime *runtime;
    Store *store;
    const Rel *scan;
    KeyLookup lookup;
    Arena *arena, *scratch;
    atomic_bool taken;
    LIST(Feed) feeds;  // The key's, and then one for each wanted column.
    Vector keys;
    int all_rows[BATCH_ROWS];

    FileQueue *queue;
    size_t next_file;
    Arena *file_arena;
    const ScanFile *kept;
    InFile *file;
    Footer footer;
    roaring_bitmap_t *deleted;

    size_t next_group;
    uint64_t group_start;         // In the file.
    uint64_t tested, group_rows;  // In the group, as are the hits.
    bool expects_all;             // Of the feeds, since the group has a hit.
    uint64_t hits[BATCH_ROWS];
    size_t next_hit, hit_count;
} Lookup;

static void *open_lane(Source *source, Ints wanted) {
    Lookup *l = (Lookup *)source;
    if (atomic_exchange(&l->taken, true)) return NULL;
    APPEND(l->arena, &l->feeds, (Feed){.place = l->lookup.place});
    EACH (place, wanted) APPEND(l->arena, &l->feeds, (Feed){.place = *place});
    EACH (feed, l->feeds)
        column_cursor_open(&feed->cursor, l->arena, &l->runtime->budget,
                           source->columns.items[feed->place].type);
    return l;
}

static bool open_next_file(Lookup *l, Diag *diag) {
    const Table *table = l->scan->table;
    Arena *arena = l->file_arena;
    arena_reset(arena);
    l->kept = &l->scan->notes->scan.files.items[l->next_file++];
    const DataFile *data = l->kept->file;
    l->next_group = 0;
    l->footer = (Footer){0};
    TRY(file_queue_take(l->queue, l->next_file - 1, arena, &l->file, diag) &&
        footer_read(arena, l->file, &l->footer, diag) &&
        table_deleted_rows(l->store, table, data, arena, &l->deleted, diag));
    bool fits = l->footer.rows == (uint64_t)data->rows;
    EACH (feed, l->feeds)
        fits = fits &&
               find_file_column(table, data, &l->footer, feed->place, &feed->leaf, &feed->constant);
    return fits || fail_damaged(l->file, diag);
}

static bool may_have_key(Lookup *l, const GroupPlace *group) {
    const Feed *key = l->feeds.items;
    TRY(key->leaf >= 0 && group_meets_ranges(group, l->kept->ranges));
    const ChunkPlace *chunk = &group->chunks.items[key->leaf];
    ColumnStats stats = {true, true, .nulls = -1};
    Field *field = &l->scan->fields.items[key->place];
    return !l->lookup.has_bounds || !chunk->has_bounds ||
           !bound_decode(l->scratch, field->type, chunk->min, &stats.min) ||
           !bound_decode(l->scratch, field->type, chunk->max, &stats.max) ||
           may_hold(&(Bounds){l->scratch, {field, 1, 1}, &stats, .rows = -1},
                    demand_of(l->scratch, l->scan));
}

// Pages are found by walking their headers, so an object store gives whole chunks.
static void expect_chunks(Lookup *l, size_t feeds) {
    ByteRanges ranges = {0};
    for (const Feed *feed = l->feeds.items; feed < l->feeds.items + feeds; feed++) {
        if (feed->leaf >= 0)
            APPEND(l->scratch, &ranges,
                   (ByteRange){feed->cursor.chunk.offset, feed->cursor.chunk.size});
    }
    in_file_expect(l->file, ranges, READ_AT_WILL);
    l->expects_all = feeds == l->feeds.count;
}

static void enter_next_group(Lookup *l) {
    const GroupPlace *group = &l->footer.groups.items[l->next_group++];
    l->group_start = group->first_row;
    l->tested = 0;
    l->group_rows = may_have_key(l, group) ? group->rows : 0;
    EACH (feed, l->feeds) {
        if (feed->leaf >= 0)
            column_cursor_start(&feed->cursor, l->file, l->footer.leaves.items[feed->leaf],
                                group->chunks.items[feed->leaf]);
    }
    if (l->group_rows) expect_chunks(l, l->lookup.has_bounds ? l->feeds.count : 1);
}

static void add_hit(Lookup *l, const Vector *keys, size_t row) {
    uint64_t in_group = l->tested + row;
    if (!vector_is_null(keys, row) &&
        !roaring_bitmap_contains(l->deleted, (uint32_t)(l->group_start + in_group)))
        l->hits[l->hit_count++] = in_group;
}

SPECIALIZED void match_numbers(Lookup *l, const Vector *keys, size_t rows, size_t width) {
    Int128 wanted = l->lookup.wanted.integer;
    for (size_t row = 0; row < rows; row++) {
        if (UNLIKELY(!memcmp((const char *)keys->data + row * width, &wanted, width)))
            add_hit(l, keys, row);
    }
}

static void match_keys(Lookup *l, const Vector *keys, size_t rows) {
    size_t width = type_width(keys->type);
    if (type_has_cells(keys->type)) {
        for (size_t row = 0; row < rows; row++) {
            if (!vector_is_null(keys, row) &&
                str_equal(vector_text(keys, row), l->lookup.wanted.text))
                add_hit(l, keys, row);
        }
    } else if (width == sizeof(int32_t)) {
        match_numbers(l, keys, rows, sizeof(int32_t));
    } else if (width == sizeof(int64_t)) {
        match_numbers(l, keys, rows, sizeof(int64_t));
    } else {
        match_numbers(l, keys, rows, width);
    }
}

static bool test_next_rows(Lookup *l, Diag *diag) {
    Feed *feed = l->feeds.items;
    size_t rows;
    TRY(runtime_check(l->runtime, diag) &&
        column_cursor_seek(&feed->cursor, l->tested, &rows, diag));
    rows = MIN(MIN(rows, BATCH_ROWS), l->group_rows - l->tested);
    memset(l->keys.valid, 0xFF, BATCH_ROWS / 8);
    arena_reset(l->scratch);
    Vector keys = l->keys;
    PickedRows picked = {
        {&l->scan->fields.items[feed->place].id, 1, 1}, &l->keys, {l->all_rows, rows, rows}};
    TRY(column_cursor_take(&feed->cursor, rows, &l->keys, diag));
    TRY(l->lookup.key->kind == EXPR_COLUMN ||
        expr_compute(l->scratch, l->lookup.key, picked, &keys, diag));
    l->next_hit = l->hit_count = 0;
    match_keys(l, &keys, rows);
    l->tested += rows;
    return true;
}

// A batch ends where any column's page does, so that its text stays in place.
static bool take_hits(Lookup *l, Batch *batch, Diag *diag) {
    uint64_t first = l->hits[l->next_hit];
    size_t span = l->hits[l->hit_count - 1] + 1 - first;
    Feed *feeds = l->feeds.items + 1;
    if (!l->expects_all) expect_chunks(l, l->feeds.count);
    for (size_t i = 0; i < batch->column_count; i++) {
        size_t ready = span;
        TRY(feeds[i].leaf < 0 || column_cursor_seek(&feeds[i].cursor, first, &ready, diag));
        span = MIN(span, ready);
    }
    uint16_t rows[BATCH_ROWS];
    while (l->next_hit < l->hit_count && l->hits[l->next_hit] < first + span)
        rows[batch->rows++] = (uint16_t)(l->hits[l->next_hit++] - first);
    for (size_t i = 0; i < batch->column_count; i++) {
        Vector *column = &batch->columns[i];
        for (size_t row = 0; feeds[i].leaf < 0 && row < span; row++)
            vector_set(column, row, &feeds[i].constant);
        TRY(feeds[i].leaf < 0 || column_cursor_take(&feeds[i].cursor, span, column, diag));
        pick_rows(column, rows, batch->rows, column);
    }
    return true;
}

static bool read_rows(Source *source, void *lane, Batch *batch, int64_t *split, Diag *diag) {
    (void)source;
    Lookup *l = lane;
    *split = 0;
    batch->rows = 0;
    if (!l) return true;
    while (l->next_hit == l->hit_count) {
        if (l->tested < l->group_rows) {
            TRY(test_next_rows(l, diag));
        } else if (l->next_group < l->footer.groups.count) {
            enter_next_group(l);
        } else {
            if (l->next_file == l->scan->notes->scan.files.count) return true;
            TRY(open_next_file(l, diag));
        }
    }
    return take_hits(l, batch, diag);
}

static bool finish(Source *source, Diag *diag) {
    (void)diag;
    arena_reset(((Lookup *)source)->arena);
    return true;
}

Source *lookup_source_open(Arena *arena, Runtime *runtime, Store *store, const Rel *scan,
                           KeyLookup lookup) {
    Lookup *l = NEW(arena, Lookup);
    l->source = (Source){.columns = scan->table->columns,
                         .estimated_rows = 1,
                         .most_lanes = 1,
                         .open_lane = open_lane,
                         .read = read_rows,
                         .finish = finish};
    l->runtime = runtime;
    l->store = store;
    l->scan = scan;
    l->lookup = lookup;
    l->arena = arena_open(arena);
    l->scratch = arena_open(l->arena);
    l->file_arena = arena_open(l->arena);
    KnownFiles files = {0};
    EACH (kept, scan->notes->scan.files)
        APPEND(l->arena, &files, known_data_file(l->arena, scan->table, kept->file));
    l->queue = file_queue_open(l->arena, store, files, READ_FOOTER_FIRST);
    l->keys = vector_new(l->arena, scan->fields.items[lookup.place].type, BATCH_ROWS);
    for (int row = 0; row < BATCH_ROWS; row++) l->all_rows[row] = row;
    return &l->source;
}
