#include "table/change/rewriter.h"

#include "table/change/edit.h"
#include "table/output.h"
#include "table/reader.h"

enum { HELD_GROUPS = 4 };  // A thread has the new row group, its patches, and one column thrice.

struct Rewriter {
    Arena *results;
    TableTarget target;
    RowFormat format;
    roaring_bitmap_t *const *dropped;
    Patches *patches;
    size_t most_patch_bytes;  // In one row group.
    Editor **editors;
    FileWriter *writer;
    // The file that is being cut into pieces.
    const DataFile *data;
    NewFile *file;
    GroupEdit rest;  // It starts at the first row that is in no piece yet.
};

static bool encode_edit(void *rewriter, const Piece *piece, int worker, Buffer *out, Diag *diag) {
    return edit_group(((Rewriter *)rewriter)->editors[worker], piece, out, diag);
}

Rewriter *rewriter_open(Arena *arena, Arena *results, Runtime *runtime, const TableTarget *target,
                        roaring_bitmap_t *const *dropped, Patches *patches, const bool *differing) {
    const Table *table = target->table;
    int threads = (int)affordable_threads(runtime, table->files, HELD_GROUPS);
    Rewriter *r = CLONE(
        arena, (Rewriter){results, *target, row_format_make(arena, table->columns, &table->layout),
                          dropped, patches, affordable_group_bytes(runtime),
                          .editors = NEW_ARRAY(arena, Editor *, threads)});
    for (int i = 0; i < threads; i++)
        r->editors[i] = editor_open(arena_open(arena), &runtime->budget, &r->format,
                                    patches ? patches_format(patches) : NULL, differing);
    r->writer = file_writer_open(
        arena, (FileWork){runtime, threads, &r->target, &r->format, results, encode_edit, r});
    return r;
}

// A column that was added after the file is null.
static bool open_old_file(const Rewriter *r, Arena *arena, OldFile *old, Diag *diag) {
    KnownFile known = known_data_file(arena, r->target.table, r->data);
    TRY(store_open_known(r->target.store, known, READ_FOOTER_FIRST, arena, &old->file, diag) &&
        footer_read(arena, old->file, &old->footer, diag));
    in_file_expect(old->file, (ByteRanges){&(ByteRange){0, old->footer.offset}, 1, 1}, READ_ONCE);
    old->leaves = NEW_ARRAY(arena, int, r->format.columns.count);
    bool fits = old->footer.rows == (uint64_t)r->data->rows;
    for (size_t i = 0; fits && i < r->format.columns.count; i++) {
        const SchemaNode *node = r->format.schema.leaves.items[i];
        fits = footer_find_leaf(&old->footer, node->name, node->type, &old->leaves[i]) &&
               (old->leaves[i] >= 0 || node->type.nullable);
    }
    return fits || fail_damaged(old->file, diag);
}

static void carry_tags(const Rewriter *r, const OldFile *old, DataFile *to) {
    to->range = r->data->range;
    to->layout_id = r->data->layout_id;
    int64_t first = 0;
    EACH (run, r->data->buckets) {
        int64_t rows = run->rows - count_dropped(old, run->first_row, run->first_row + run->rows);
        if (rows) APPEND(r->results, &to->buckets, (BucketRun){run->bucket, first, rows});
        first += rows;
    }
}

static uint32_t group_end(const GroupPlace *group) {
    return (uint32_t)(group->first_row + group->rows);
}

// Makes a piece of the current row group's next rows.
static void cut_piece(Rewriter *r, uint32_t end, RowRefs patches) {
    GroupEdit *edit = CLONE(r->file->arena, r->rest);
    edit->end = r->rest.first = end;
    edit->patches = patches;
    size_t rows = end - edit->first - count_dropped(edit->old, edit->first, end);
    if (rows) file_writer_add(r->writer, rows, edit);
    r->file->data.rows += (int64_t)rows;
    r->rest.group += end == group_end(edit->group);
}

// Makes pieces of the row groups that end before the row.
static void cut_groups_before(Rewriter *r, int64_t row) {
    while (r->rest.first < r->data->rows && group_end(r->rest.group) <= row)
        cut_piece(r, group_end(r->rest.group), (RowRefs){0});
}

static void end_file(Rewriter *r) {
    if (r->data) cut_groups_before(r, r->data->rows);
    r->data = NULL;
}

static bool begin_file(Rewriter *r, const DataFile *data, Diag *diag) {
    end_file(r);
    r->data = data;
    TRY(file_writer_begin(r->writer, data->partition, &r->file, diag));
    OldFile *old = NEW(r->file->arena, OldFile);
    old->dropped = r->dropped[data - r->target.table->files.items];
    TRY(open_old_file(r, r->file->arena, old, diag));
    carry_tags(r, old, &r->file->data);
    r->rest = (GroupEdit){.old = old, .group = old->footer.groups.items};
    return true;
}

bool rewriter_add(Rewriter *r, const DataFile *file, Diag *diag) {
    return begin_file(r, file, diag);
}

// A row group is cut in two where its patches are too large for one, or have not all arrived.
static bool patch_files(void *rewriter, RowRefs patches, bool are_last, Diag *diag) {
    Rewriter *r = rewriter;
    const Table *table = r->target.table;
    for (size_t first = 0, end = 0; first < patches.count; first = end) {
        int64_t id = (int64_t)patches.items[first].key;
        const DataFile *data = &table->files.items[row_id_file(id)];
        if (data != r->data) TRY(begin_file(r, data, diag));
        cut_groups_before(r, row_id_place(id));
        uint64_t end_id = (uint64_t)first_row_id(table, data) + group_end(r->rest.group);
        for (size_t bytes = 0;
             end < patches.count && patches.items[end].key < end_id && bytes < r->most_patch_bytes;)
            bytes += patches.items[end++].size;
        bool has_all = end < patches.count ? patches.items[end].key >= end_id : are_last;
        cut_piece(r, row_id_place((int64_t)(has_all ? end_id : patches.items[end - 1].key + 1)),
                  (RowRefs){patches.items + first, end - first});
    }
    if (are_last) end_file(r);
    return file_writer_flush(r->writer, diag);
}

bool rewriter_finish(Rewriter *r, DataFiles *files, Diag *diag) {
    TRY(!r->patches || patches_drain(r->patches, patch_files, r, diag));
    end_file(r);
    return file_writer_finish(r->writer, files, diag);
}
