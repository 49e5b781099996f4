// Makes a new row group from some rows of an old one.
#pragma once

#include "parquet/footer_reader.h"
#include "table/change/row_id.h"
#include "table/file_writer.h"

typedef struct {
    InFile *file;
    Footer footer;
    int *leaves;                      // For each stored column, its place in the footer, or -1.
    const roaring_bitmap_t *dropped;  // May be null.
} OldFile;

// The content of a piece. Its rows are counted from the start of the file.
typedef struct {
    const OldFile *old;
    const GroupPlace *group;
    uint32_t first, end;
    RowRefs patches;
} GroupEdit;

static inline uint32_t count_dropped(const OldFile *old, uint64_t first, uint64_t end) {
    return old->dropped ? (uint32_t)roaring_bitmap_range_cardinality(old->dropped, first, end) : 0;
}

// One thread's working space. `patch_format` is null if there are no patches. `differing` is the
// ChangeTarget's.
typedef struct Editor Editor;
Editor *editor_open(Arena *arena, Budget *budget, const RowFormat *format,
                    const RowFormat *patch_format, const bool *differing);
// As an EncodePiece.
MUST_USE bool edit_group(Editor *editor, const Piece *piece, Buffer *out, Diag *diag);
