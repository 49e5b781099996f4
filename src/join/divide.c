// Divides a partition that would take many passes, so that each pass need not read all of it.
#include "join/internal.h"

static bool spill_rows(Join *join, Buffer *rows, Arena *arena, Partition *part, Diag *diag) {
    if (!rows->len) return true;
    Chunk *chunk = PUSH(arena, &part->chunks);
    chunk->size = rows->len;
    TRY(spill_append(join->spill, buffer_str(rows), &chunk->offset, diag));
    rows->len = 0;
    if (rows->capacity > 4 * DIVIDED_CHUNK_BYTES) buffer_release(rows);  // After a long row.
    return true;
}

static bool deal_parts(Join *join, const Partition *whole, Arena *arena, Arena *scratch,
                       Partition *parts, size_t count, Diag *diag) {
    Buffer *buffers = NEW_ARRAY(scratch, Buffer, count + 1), *loaded = &buffers[count];
    for (size_t i = 0; i <= count; i++) buffer_open(&buffers[i], scratch, &join->runtime->budget);
    EACH (chunk, whole->chunks) {
        Str rows;
        TRY(runtime_check(join->runtime, diag) && read_chunk(join, chunk, loaded, &rows, diag));
        while (rows.len) {
            const char *row = take_row(&rows);
            size_t i = hash_range(row_header(row), count);
            buffer_add(&buffers[i], (Str){row, row_header(row).size});
            if (buffers[i].len >= DIVIDED_CHUNK_BYTES)
                TRY(spill_rows(join, &buffers[i], arena, &parts[i], diag));
        }
    }
    for (size_t i = 0; i < count; i++) TRY(spill_rows(join, &buffers[i], arena, &parts[i], diag));
    return true;
}

bool divide_partition(Join *join, const Partition *whole, size_t count, Arena *arena,
                      const Partition **out, Diag *diag) {
    Partition *parts = NEW_ARRAY(arena, Partition, count);
    Arena *scratch = arena_open(arena);
    bool ok = deal_parts(join, whole, arena, scratch, parts, count, diag);
    arena_close(scratch);
    *out = parts;
    return ok;
}
