// Moves forward through a column chunk of tarn's, and reads only the pages that it stops in.
#pragma once

#include "parquet/chunk_reader.h"

typedef struct {
    ChunkReader reader;
    InFile *file;
    ChunkPlace chunk;
    uint64_t next_page;      // In the file.
    uint64_t row, page_end;  // In the chunk.
    bool has_dictionary;     // In the reader, or there is none.
} ColumnCursor;

void column_cursor_open(ColumnCursor *c, Arena *arena, Budget *budget, Type type);
void column_cursor_start(ColumnCursor *c, InFile *file, Leaf leaf, ChunkPlace chunk);
// `row` is not before the cursor. Gives how many rows can be taken there at once.
MUST_USE bool column_cursor_seek(ColumnCursor *c, uint64_t row, size_t *ready, Diag *diag);
// At most BATCH_ROWS. Their text lasts until a seek to another page.
MUST_USE bool column_cursor_take(ColumnCursor *c, size_t rows, Vector *out, Diag *diag);
// Seeks the row and takes it. Its text may lie in `room`.
MUST_USE bool column_cursor_get(ColumnCursor *c, uint64_t row, Wide *room, Value *out, Diag *diag);
