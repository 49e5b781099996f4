// Names the rows of a table's snapshot, and tests sets of them.
#pragma once

#include <roaring/roaring.h>

#include "base/vector.h"
#include "catalog/catalog.h"

// A row's id is its file's place in `Table.files`, and below that its place in the file.
enum { ROW_PLACE_BITS = 32 };

static inline int64_t first_row_id(const Table *table, const DataFile *file) {
    return (int64_t)(file - table->files.items) << ROW_PLACE_BITS;
}
static inline size_t row_id_file(int64_t id) { return (size_t)(id >> ROW_PLACE_BITS); }
static inline uint32_t row_id_place(int64_t id) { return (uint32_t)id; }

// Tests ids against a set of places for each file, quickly where they ascend. Start it with only
// `sets`, in which null is the empty set.
typedef struct {
    roaring_bitmap_t *const *sets;
    int64_t from, next;  // The last search started at `from`. No id is in a set until `next`.
    bool has_next;
} RowCursor;

void row_cursor_seek(RowCursor *cursor, int64_t id);

static inline bool row_cursor_holds(RowCursor *cursor, int64_t id) {
    if (LIKELY(id >= cursor->from && id < cursor->next)) return false;
    if (id != cursor->next || !cursor->has_next) row_cursor_seek(cursor, id);
    return id == cursor->next;
}

// Keeps the chosen rows of a vector, which ascend. `out` may be `in`, and has `valid` if `in` has.
void pick_rows(const Vector *in, const uint16_t *rows, size_t count, Vector *out);
