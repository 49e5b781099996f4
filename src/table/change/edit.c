#include "table/change/edit.h"

#include "parquet/sieve.h"
#include "table/sort/unpack.h"

struct Editor {
    const RowFormat *format, *patch_format;
    const bool *differing;
    Unpacker *unpacker;
    Sieve sieve;
    ChunkEncoder *encoder;
    Buffer dropped, replaced;
};

Editor *editor_open(Arena *arena, Budget *budget, const RowFormat *format,
                    const RowFormat *patch_format, const bool *differing) {
    Editor *e = CLONE(arena, (Editor){format, patch_format, differing,
                                      .encoder = chunk_encoder_open(arena, budget)});
    if (patch_format) e->unpacker = unpacker_open(arena, budget, patch_format);
    sieve_open(&e->sieve, arena, budget);
    buffer_open(&e->dropped, arena, budget);
    buffer_open(&e->replaced, arena, budget);
    return e;
}

// With rows that are counted from the start of the row group.
static Edits list_edits(Editor *e, const GroupEdit *edit) {
    uint32_t start = (uint32_t)edit->group->first_row;
    uint32_t count = count_dropped(edit->old, edit->first, edit->end);
    uint32_t *dropped = buffer_reuse(&e->dropped, (count + 1) * sizeof *dropped);
    if (count) {
        roaring_uint32_iterator_t members;
        roaring_init_iterator(edit->old->dropped, &members);
        roaring_move_uint32_iterator_equalorlarger(&members, edit->first);
        roaring_read_uint32_iterator(&members, dropped, count);
    }
    for (uint32_t i = 0; i < count; i++) dropped[i] -= start;
    RowRefs patches = edit->patches;
    uint32_t *replaced = buffer_reuse(&e->replaced, (patches.count + 1) * sizeof *replaced);
    for (size_t i = 0; i < patches.count; i++)
        replaced[i] = row_id_place((int64_t)patches.items[i].key) - start;
    dropped[count] = replaced[patches.count] = edit->end - start;
    return (Edits){edit->first - start, edit->end - start, dropped, replaced, NULL};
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

static bool read_chunk(const GroupEdit *edit, int leaf, Buffer *out, Diag *diag) {
    const ChunkPlace *chunk = &edit->group->chunks.items[leaf];
    return in_file_read(edit->old->file, chunk->offset, buffer_extend(out, chunk->size),
                        chunk->size, diag);
}

// A chunk is not decoded if none of its values are set, and not even read if all are. Nor is it
// encoded again if they are set to what they were, as most columns of an upsert are.
static bool edit_column(Editor *e, const Piece *piece, size_t column, Edits edits, Buffer *out,
                        Diag *diag) {
    const GroupEdit *edit = piece->content;
    const SchemaNode *node = e->format->schema.leaves.items[column];
    ChunkSummary *summary = &piece->chunks[column];
    int leaf = edit->old->leaves[column];
    size_t rows = piece->file->groups.items[piece->index].rows;
    bool may_copy =
        rows == edit->group->rows && leaf >= 0 &&
        edit->old->footer.leaves.items[leaf].optional == node->type.nullable &&
        recall_summary(piece->arena, node->type, &edit->group->chunks.items[leaf], rows, summary);
    if (may_copy && !edits.replacements) return read_chunk(edit, leaf, out, diag);
    ColumnValues values;
    if (edits.replacements && edit->patches.count == rows) {
        values = *edits.replacements;
    } else {
        const Leaf *old = leaf < 0 ? NULL : &edit->old->footer.leaves.items[leaf];
        size_t start = out->len;
        TRY(!old || read_chunk(edit, leaf, out, diag));
        Str chunk = old ? str_slice(buffer_str(out), start, out->len) : STR("");
        bool changes = true;
        if (may_copy && !sieve_try(&e->sieve, node->type, old, chunk, edits, &changes))
            return fail_damaged(edit->old->file, diag);
        if (!changes) return true;
        if (!sieve_run(&e->sieve, node->type, old, chunk, edits, &values))
            return fail_damaged(edit->old->file, diag);
        out->len = start;
    }
    *summary = chunk_encode(e->encoder, node, &values, piece->arena, out);
    return true;
}

bool edit_group(Editor *e, const Piece *piece, Buffer *out, Diag *diag) {
    const GroupEdit *edit = piece->content;
    const Edits edits = list_edits(e, edit);
    const ColumnValues *patched =
        edit->patches.count ? unpack_rows(e->unpacker, edit->patches) : NULL;
    size_t next = 0, patched_count = patched ? e->patch_format->columns.count : 0;
    for (size_t i = 0; i < e->format->columns.count; i++) {
        Edits own = edits;
        int column = e->format->columns.items[i].column;
        bool is_patched =
            next < patched_count && e->patch_format->columns.items[next].column == column;
        if (is_patched && (!e->differing || e->differing[column])) {
            own.replacements = &patched[next];
        } else {
            own.replaced = &edits.end;
        }
        next += is_patched;
        TRY(edit_column(e, piece, i, own, out, diag));
    }
    return true;
}
