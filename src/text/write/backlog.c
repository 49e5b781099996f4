#include "text/write/backlog.h"

#include <pthread.h>

struct BacklogBlock {
    BacklogBlock *next;
    char *bytes;  // Null if they are in the spill file.
    uint64_t size, spill_offset;
};

struct BacklogPool {
    Budget *budget;
    Store *store;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;
    BacklogBlock *free_in_memory, *free_spilled;
    size_t budgeted;
    SpillFile *spill;
};

bool budget_take_spare(Budget *budget, size_t size) {
    return budget_used(budget) + size <= budget->limit / 2 && budget_take(budget, size);
}

static void close_pool(void *argument) {
    BacklogPool *pool = argument;
    budget_return(pool->budget, pool->budgeted);
    pthread_mutex_destroy(&pool->lock);
}

BacklogPool *backlog_pool_open(Arena *arena, Budget *budget, Store *store) {
    BacklogPool *pool = NEW(arena, BacklogPool);
    *pool = (BacklogPool){budget, store, PTHREAD_MUTEX_INITIALIZER, .arena = arena_open(arena)};
    arena_defer(arena, close_pool, pool);
    return pool;
}

// Null if it is to be in memory, and there is none to spare.
static BacklogBlock *append_block(BacklogPool *pool, Backlog *backlog, bool in_memory) {
    pthread_mutex_lock(&pool->lock);
    BacklogBlock **free_list = in_memory ? &pool->free_in_memory : &pool->free_spilled;
    BacklogBlock *block = *free_list;
    if (block) {
        *free_list = block->next;
    } else if (!in_memory) {
        block = NEW(pool->arena, BacklogBlock);
    } else if (budget_take_spare(pool->budget, BACKLOG_BLOCK_BYTES)) {
        pool->budgeted += BACKLOG_BLOCK_BYTES;
        block = NEW(pool->arena, BacklogBlock);
        block->bytes = arena_alloc(pool->arena, BACKLOG_BLOCK_BYTES);
    }
    pthread_mutex_unlock(&pool->lock);
    if (!block) return NULL;
    *block = (BacklogBlock){.bytes = block->bytes};
    *(backlog->last ? &backlog->last->next : &backlog->first) = block;
    return backlog->last = block;
}

static void recycle(BacklogPool *pool, BacklogBlock *block) {
    pthread_mutex_lock(&pool->lock);
    BacklogBlock **free_list = block->bytes ? &pool->free_in_memory : &pool->free_spilled;
    block->next = *free_list;
    *free_list = block;
    pthread_mutex_unlock(&pool->lock);
}

bool backlog_reserve(BacklogPool *pool, Backlog *backlog) {
    const BacklogBlock *last = backlog->last;
    return (last && last->bytes && last->size < BACKLOG_BLOCK_BYTES) ||
           append_block(pool, backlog, true);
}

static bool spill(BacklogPool *pool, Backlog *backlog, Str bytes, Diag *diag) {
    BacklogBlock *block = append_block(pool, backlog, false);
    block->size = bytes.len;
    pthread_mutex_lock(&pool->lock);
    bool ok = (pool->spill || store_new_spill(pool->store, pool->arena, &pool->spill, diag)) &&
              spill_append(pool->spill, bytes, &block->spill_offset, diag);
    pthread_mutex_unlock(&pool->lock);
    return ok;
}

bool backlog_add(BacklogPool *pool, Backlog *backlog, OutputPiece piece, Diag *diag) {
    backlog->size += piece.bytes.len;
    backlog->checksum = checksum_join(backlog->checksum, piece.checksum);
    for (Str rest = piece.bytes; rest.len;) {
        if (!backlog_reserve(pool, backlog)) return spill(pool, backlog, rest, diag);
        BacklogBlock *block = backlog->last;
        size_t size = MIN(rest.len, BACKLOG_BLOCK_BYTES - block->size);
        memcpy(block->bytes + block->size, rest.ptr, size);
        block->size += size;
        rest = str_slice(rest, size, rest.len);
    }
    return true;
}

static bool write_block(BacklogPool *pool, const BacklogBlock *block, OutFile *file,
                        uint64_t offset, Diag *diag) {
    if (block->bytes) return out_file_write(file, offset, (Str){block->bytes, block->size}, diag);
    char buffer[64 << 10];
    for (uint64_t done = 0; done < block->size; done += sizeof buffer) {
        size_t size = MIN(block->size - done, sizeof buffer);
        TRY(spill_read(pool->spill, block->spill_offset + done, buffer, size, diag));
        TRY(out_file_write(file, offset + done, (Str){buffer, size}, diag));
    }
    return true;
}

bool backlog_drain(BacklogPool *pool, Backlog *backlog, OutFile *file, uint64_t offset,
                   Diag *diag) {
    BacklogBlock *block = backlog->first;
    *backlog = (Backlog){0};
    while (block) {
        TRY(write_block(pool, block, file, offset, diag));
        offset += block->size;
        BacklogBlock *next = block->next;
        recycle(pool, block);
        block = next;
    }
    return true;
}
