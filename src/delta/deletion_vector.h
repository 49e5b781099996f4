// Deletion vectors: the rows of a data file that no longer count.
#pragma once

#include "delta/data_file.h"
#include "delta/log.h"

typedef struct roaring_bitmap_s roaring_bitmap_t;

// The descriptor in the body of an `add` or a `remove`; null if there is none.
json_t *delta_vector_of(const json_t *action);
// Empty if the file has no vector. It lives in `arena`.
MUST_USE bool delta_read_vector(Store *store, Str table_folder, const DataFile *file, Arena *arena,
                                roaring_bitmap_t **out, Diag *diag);
// A descriptor that holds the rows itself, as a new reference.
json_t *delta_inline_vector(Arena *arena, const roaring_bitmap_t *rows);

typedef struct {
    Str name, bytes;
} VectorFile;
// Moves the inline vectors of a map of `add` bodies into one file, which the caller is to write in
// the table's folder. It is empty if there are none.
VectorFile delta_gather_vectors(Arena *arena, const json_t *adds);
