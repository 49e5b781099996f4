#include "store/copy.h"

enum { BLOCK_BYTES = 4 << 20 };

typedef struct {
    Runtime *runtime;
    FileRange range;
    InFile *from;
    OutFile *to;
    uint64_t offset;
    char *blocks;  // One for each thread.
} Copy;

static bool copy_block(void *context, size_t index, int worker, Diag *diag) {
    const Copy *c = context;
    uint64_t start = (uint64_t)index * BLOCK_BYTES;
    char *block = c->blocks + (size_t)worker * BLOCK_BYTES;
    size_t size = MIN(c->range.size - start, BLOCK_BYTES);
    return runtime_check(c->runtime, diag) &&
           in_file_read(c->from, c->range.offset + start, block, size, diag) &&
           out_file_write(c->to, c->offset + start, (Str){block, size}, diag);
}

bool store_copy_range(Store *s, Runtime *runtime, FileRange from, OutFile *to, uint64_t offset,
                      Diag *diag) {
    size_t blocks = (from.size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    size_t affordable = MAX(runtime->memory_bytes / 4 / BLOCK_BYTES, 1);
    Runtime copying = {.threads =
                           (int)MAX(MIN(MIN(blocks, affordable), (size_t)runtime->threads), 1)};
    Arena *arena = arena_open(NULL);
    Copy copy = {runtime, from, .to = to, .offset = offset,
                 .blocks = arena_alloc(arena, MIN(from.size, BLOCK_BYTES) * copying.threads)};
    bool ok = store_open_file(s, from.path, arena, &copy.from, diag) &&
              runtime_parallel(&copying, blocks, copy_block, &copy, diag);
    arena_close(arena);
    return ok;
}
