#include "store/disk/direct.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

// These bound the memory, which no budget counts.
enum { MOST_WAITING_BLOCKS = 8, MOST_OPEN = 2 };

typedef struct Block {
    TAILQ_ENTRY(Block) link;
    char *bytes;
    uint64_t offset;
    size_t filled;
} Block;
typedef TAILQ_HEAD(Blocks, Block) Blocks;

struct Direct {
    WriteBlock *write;
    void *context;
    pthread_t thread;
    pthread_mutex_t lock;  // Guards the rest.
    pthread_cond_t changed;
    Arena *arena;
    Blocks filling, waiting, unused;
    int waiting_count, error;
    bool closing;
};

static atomic_int open_count;

static void *write_blocks(void *argument) {
    Direct *d = argument;
    pthread_mutex_lock(&d->lock);
    while (d->waiting_count || !d->closing) {
        Block *block = TAILQ_FIRST(&d->waiting);
        if (!block) {
            pthread_cond_wait(&d->changed, &d->lock);
            continue;
        }
        int error = d->error;
        pthread_mutex_unlock(&d->lock);
        if (!error)
            error = d->write(d->context, block->offset, (Str){block->bytes, block->filled}, true);
        pthread_mutex_lock(&d->lock);
        if (error) d->error = error;
        TAILQ_REMOVE(&d->waiting, block, link);
        TAILQ_INSERT_HEAD(&d->unused, block, link);
        d->waiting_count--;
        pthread_cond_broadcast(&d->changed);
    }
    pthread_mutex_unlock(&d->lock);
    return NULL;
}

Direct *direct_open(WriteBlock *write, void *context) {
    Arena *arena = arena_open(NULL);
    Direct *d = CLONE(arena, (Direct){.write = write,
                                      .context = context,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .changed = PTHREAD_COND_INITIALIZER,
                                      .arena = arena});
    TAILQ_INIT(&d->filling);
    TAILQ_INIT(&d->waiting);
    TAILQ_INIT(&d->unused);
    if (atomic_fetch_add(&open_count, 1) < MOST_OPEN &&
        !pthread_create(&d->thread, NULL, write_blocks, d))
        return d;
    open_count--;
    arena_close(arena);
    return NULL;
}

static Block *new_block(Direct *d) {
    Block *block = TAILQ_FIRST(&d->unused);
    if (block) {
        TAILQ_REMOVE(&d->unused, block, link);
        return block;
    }
    char *bytes = aligned_alloc(DIRECT_BLOCK_BYTES, DIRECT_BLOCK_BYTES);
    if (!bytes) return NULL;
    madvise(bytes, DIRECT_BLOCK_BYTES, MADV_HUGEPAGE);  // One page makes one request to the device.
    arena_defer(d->arena, free, bytes);
    return CLONE(d->arena, (Block){.bytes = bytes});
}

// It waits only for the disk, never for another caller's range. Null after an error.
static Block *block_at(Direct *d, uint64_t offset) {
    while (d->waiting_count >= MOST_WAITING_BLOCKS) pthread_cond_wait(&d->changed, &d->lock);
    if (d->error) return NULL;
    Block *block;
    TAILQ_FOREACH(block, &d->filling, link) {
        if (block->offset == offset) return block;
    }
    block = new_block(d);
    if (!block) {
        d->error = ENOMEM;
        return NULL;
    }
    block->offset = offset;
    block->filled = 0;
    TAILQ_INSERT_TAIL(&d->filling, block, link);
    return block;
}

int direct_add(Direct *d, uint64_t offset, Str bytes) {
    pthread_mutex_lock(&d->lock);
    for (size_t done = 0, size; done < bytes.len; done += size) {
        size_t start = (offset + done) % DIRECT_BLOCK_BYTES;
        size = MIN(bytes.len - done, DIRECT_BLOCK_BYTES - start);
        Block *block = block_at(d, offset + done - start);
        if (!block) break;
        pthread_mutex_unlock(&d->lock);
        memcpy(block->bytes + start, bytes.ptr + done, size);
        pthread_mutex_lock(&d->lock);
        if ((block->filled += size) < DIRECT_BLOCK_BYTES) continue;
        TAILQ_REMOVE(&d->filling, block, link);
        TAILQ_INSERT_TAIL(&d->waiting, block, link);
        d->waiting_count++;
        pthread_cond_broadcast(&d->changed);
    }
    int error = d->error;
    pthread_mutex_unlock(&d->lock);
    return error;
}

int direct_close(Direct *d, bool complete) {
    pthread_mutex_lock(&d->lock);
    d->closing = true;
    pthread_cond_broadcast(&d->changed);
    pthread_mutex_unlock(&d->lock);
    pthread_join(d->thread, NULL);
    const Block *last = TAILQ_FIRST(&d->filling);
    int error = d->error;
    if (complete && last && !error) {
        assert(!TAILQ_NEXT(last, link));
        error = d->write(d->context, last->offset, (Str){last->bytes, last->filled}, false);
    }
    arena_close(d->arena);
    open_count--;
    return error;
}
