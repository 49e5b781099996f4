#include "parquet/column_cursor.h"

void column_cursor_open(ColumnCursor *c, Arena *arena, Budget *budget, Type type) {
    chunk_reader_open(&c->reader, arena, budget, type);
}

void column_cursor_start(ColumnCursor *c, InFile *file, Leaf leaf, ChunkPlace chunk) {
    c->file = file;
    c->chunk = chunk;
    c->next_page = chunk.data_offset;
    c->row = c->page_end = 0;
    c->has_dictionary = chunk.data_offset == chunk.offset;
    chunk_reader_start(&c->reader, leaf);
}

// Moves `row` to the start of the next page.
static bool measure_page(ColumnCursor *c, size_t *bytes, Diag *diag) {
    char header[64];  // tarn's take at most half of this.
    uint64_t end = c->chunk.offset + c->chunk.size;
    if (c->next_page < c->chunk.offset || c->next_page >= end) return fail_damaged(c->file, diag);
    size_t size = MIN(sizeof header, end - c->next_page), rows;
    TRY(in_file_read(c->file, c->next_page, header, size, diag));
    if (!chunk_page_measure((Str){header, size}, bytes, &rows) || *bytes > end - c->next_page)
        return fail_damaged(c->file, diag);
    c->row = c->page_end;
    c->page_end += rows;
    c->next_page += *bytes;
    return true;
}

// Hands the reader the page that ends at `next_page`, after the dictionary if it lacks that.
static bool load_page(ColumnCursor *c, size_t bytes, Diag *diag) {
    ChunkReader *r = &c->reader;
    size_t lead = c->has_dictionary ? 0 : c->chunk.data_offset - c->chunk.offset, ready;
    char *space = buffer_reuse(&r->chunk, lead + bytes);
    TRY((!lead || in_file_read(c->file, c->chunk.offset, space, lead, diag)) &&
        in_file_read(c->file, c->next_page - bytes, space + lead, bytes, diag));
    c->has_dictionary = true;
    r->rest = buffer_str(&r->chunk);
    r->row = r->rows;
    return (chunk_reader_ready(r, &ready) && ready == c->page_end - c->row) ||
           fail_damaged(c->file, diag);
}

bool column_cursor_seek(ColumnCursor *c, uint64_t row, size_t *ready, Diag *diag) {
    size_t bytes = 0;
    while (row >= c->page_end) TRY(measure_page(c, &bytes, diag));
    TRY(!bytes || load_page(c, bytes, diag));
    if (!chunk_reader_skip(&c->reader, row - c->row)) return fail_damaged(c->file, diag);
    c->row = row;
    *ready = c->page_end - row;
    return true;
}

bool column_cursor_take(ColumnCursor *c, size_t rows, Vector *out, Diag *diag) {
    c->row += rows;
    return chunk_reader_take(&c->reader, rows, out) || fail_damaged(c->file, diag);
}

bool column_cursor_get(ColumnCursor *c, uint64_t row, Wide *room, Value *out, Diag *diag) {
    Vector one = {c->reader.type, room, &(uint64_t){UINT64_MAX}};
    TRY(column_cursor_seek(c, row, &(size_t){0}, diag) && column_cursor_take(c, 1, &one, diag));
    *out = vector_get(&one, 0);
    return true;
}
