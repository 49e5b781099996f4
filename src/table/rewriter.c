#include "table/rewriter.h"

#include "parquet/sieve.h"
#include "table/file_writer.h"
#include "table/reader.h"

// One thread's working space.
typedef struct {
    Sieve sieve;
    ChunkEncoder *encoder;
    Buffer dropped;
} Worker;

struct Rewriter {
    Arena *arena, *results;
    TableTarget target;
    RowFormat format;
    Worker *workers;
    FileWriter *writer;
};

typedef struct {
    InFile *file;
    Footer footer;
    const roaring_bitmap_t *dropped;
} OldFile;

typedef struct {
    const OldFile *old;
    const GroupPlace *place;
} OldGroup;

static uint64_t count_dropped(const roaring_bitmap_t *dropped, uint64_t first, uint64_t rows) {
    return roaring_bitmap_range_cardinality(dropped, first, first + rows);
}

// As `sieve_run` takes them.
static const uint32_t *list_dropped(const OldGroup *group, Buffer *out) {
    uint32_t first = (uint32_t)group->place->first_row, rows = (uint32_t)group->place->rows;
    uint32_t count = (uint32_t)count_dropped(group->old->dropped, first, rows);
    uint32_t *places = buffer_reuse(out, (count + 1) * sizeof *places);
    roaring_uint32_iterator_t members;
    roaring_init_iterator(group->old->dropped, &members);
    if (count && roaring_move_uint32_iterator_equalorlarger(&members, first))
        roaring_read_uint32_iterator(&members, places, count);
    for (uint32_t i = 0; i < count; i++) places[i] -= first;
    places[count] = rows;
    return places;
}

// False if the footer does not tell all of it.
static bool recall_summary(Arena *arena, Type type, const ChunkPlace *chunk, size_t rows,
                           ChunkSummary *out) {
    *out = (ChunkSummary){.level_count = rows,
                          .nulls = chunk->nulls,
                          .bytes = chunk->size,
                          .uncompressed_bytes = chunk->uncompressed_size,
                          .dictionary_bytes = chunk->data_offset - chunk->offset,
                          .bounds = {value_null(type), value_null(type)}};
    if (!chunk->has_bounds) return chunk->nulls == rows;
    return bound_decode(arena, type, chunk->min, &out->bounds.min) &&
           bound_decode(arena, type, chunk->max, &out->bounds.max);
}

static bool rewrite_group(void *rewriter, const Piece *piece, int index, Buffer *out, Diag *diag) {
    const Rewriter *r = rewriter;
    Worker *worker = &r->workers[index];
    const OldGroup *group = piece->content;
    InFile *file = group->old->file;
    size_t rows = group->place->rows;
    const uint32_t *dropped = list_dropped(group, &worker->dropped);
    for (size_t i = 0; i < r->format.columns.count; i++) {
        const SchemaNode *leaf = r->format.schema.leaves.items[i];
        const ChunkPlace *chunk = &group->place->chunks.items[i];
        bool copies = *dropped == rows &&
                      recall_summary(piece->arena, leaf->type, chunk, rows, &piece->chunks[i]);
        void *bytes = copies ? buffer_extend(out, chunk->size)
                             : buffer_reuse(&worker->sieve.reader.chunk, chunk->size);
        TRY(in_file_read(file, chunk->offset, bytes, chunk->size, diag));
        if (copies) continue;
        ColumnValues values;
        if (!sieve_run(&worker->sieve, leaf->type, group->old->footer.leaves.items[i], rows,
                       dropped, &values))
            return fail_damaged(file, diag);
        piece->chunks[i] = chunk_encode(worker->encoder, leaf, &values, piece->arena, out);
    }
    return true;
}

Rewriter *rewriter_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target) {
    const Table *table = target->table;
    // A column's chunk, values and new pages are held beside the new row group.
    int threads = (int)affordable_threads(runtime, table->files, 4);
    Rewriter *r = CLONE(arena, (Rewriter){arena, results, *target,
                                          row_format_make(arena, table->columns, &table->layout),
                                          .workers = NEW_ARRAY(arena, Worker, threads)});
    for (Worker *worker = r->workers; worker < r->workers + threads; worker++) {
        sieve_open(&worker->sieve, arena, &runtime->budget);
        worker->encoder = chunk_encoder_open(arena_open(arena), &runtime->budget);
        buffer_open(&worker->dropped, arena, &runtime->budget);
    }
    r->writer = file_writer_open(
        arena, (FileWork){runtime, threads, &r->target, &r->format, results, rewrite_group, r});
    return r;
}

static bool has_schema(const Footer *footer, const ParquetSchema *schema) {
    TRY(footer->leaves.count == schema->leaves.count);
    for (size_t i = 0; i < schema->leaves.count; i++) {
        const SchemaNode *node = schema->leaves.items[i];
        Leaf leaf = footer->leaves.items[i];
        TRY(str_equal(leaf.name, node->name) && leaf.physical == physical_type(node->type) &&
            leaf.optional == (node->repetition == OPTIONAL));
    }
    return true;
}

static void carry_tags(Arena *results, const DataFile *from, const roaring_bitmap_t *dropped,
                       DataFile *to) {
    to->range = from->range;
    to->layout_id = from->layout_id;
    int64_t first = 0;
    EACH (run, from->buckets) {
        int64_t rows = run->rows - (int64_t)count_dropped(dropped, run->first_row, run->rows);
        if (rows) APPEND(results, &to->buckets, (BucketRun){run->bucket, first, rows});
        first += rows;
    }
}

static bool open_old_file(const Rewriter *r, const DataFile *file, Arena *arena, OldFile *out,
                          Diag *diag) {
    TRY(store_open_file(r->target.store, data_file_path(arena, r->target.table, file), arena,
                        &out->file, diag) &&
        footer_read(arena, out->file, &out->footer, diag));
    return out->footer.rows == (uint64_t)file->rows || fail_damaged(out->file, diag);
}

static void close_arena(void *arena) { arena_close(arena); }

bool rewriter_offer(Rewriter *r, const DataFile *file, const roaring_bitmap_t *dropped, bool *taken,
                    Diag *diag) {
    *taken = false;
    if (!file->layout_id || file->rows < 0) return true;
    Arena *arena = arena_open(NULL);
    OldFile *old = CLONE(arena, (OldFile){.dropped = dropped});
    NewFile *new;
    bool ok = open_old_file(r, file, arena, old, diag);
    *taken = ok && has_schema(&old->footer, &r->format.schema);
    ok = ok && (!*taken || file_writer_begin(r->writer, file->partition, &new, diag));
    if (!ok || !*taken) {
        arena_close(arena);
        return ok;
    }
    arena_defer(new->arena, close_arena, arena);
    carry_tags(r->results, file, dropped, &new->data);
    EACH (place, old->footer.groups) {
        uint64_t rows = place->rows - count_dropped(dropped, place->first_row, place->rows);
        if (rows) file_writer_add(r->writer, rows, CLONE(arena, (OldGroup){old, place}));
        new->data.rows += (int64_t)rows;
    }
    return true;
}

bool rewriter_finish(Rewriter *r, DataFiles *files, Diag *diag) {
    return file_writer_finish(r->writer, files, diag);
}
