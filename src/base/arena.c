#include "base/arena.h"

#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_BLOCK_BYTES = 4 << 10, LARGEST_BLOCK_BYTES = 1 << 20, ALIGNMENT = 16 };

typedef struct Block {
    struct Block *next;
    size_t size, used;
    alignas(ALIGNMENT) char bytes[];
} Block;

typedef struct CleanUp {
    struct CleanUp *next;
    void (*run)(void *);
    void *argument;
} CleanUp;

struct Arena {
    Arena *parent, *children, *older, *newer;
    Block *blocks;  // The first is the one being filled.
    CleanUp *clean_ups;
};

static void *allocate_zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (memory) return memory;
    fputs("tarn: the machine is out of memory\n", stderr);
    abort();
}

Arena *arena_open(Arena *parent) {
    Arena *arena = allocate_zeroed(sizeof *arena);
    if (!parent) return arena;
    arena->parent = parent;
    arena->older = parent->children;
    if (arena->older) arena->older->newer = arena;
    parent->children = arena;
    return arena;
}

static void free_blocks(Block *block) {
    for (Block *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

static void release_contents(Arena *arena) {
    for (Arena *child = arena->children, *older; child; child = older) {
        older = child->older;
        arena_close(child);
    }
    for (CleanUp *c = arena->clean_ups; c; c = c->next) c->run(c->argument);
    arena->clean_ups = NULL;
}

void arena_close(Arena *arena) {
    release_contents(arena);
    free_blocks(arena->blocks);
    if (arena->older) arena->older->newer = arena->newer;
    if (arena->newer) {
        arena->newer->older = arena->older;
    } else if (arena->parent) {
        arena->parent->children = arena->older;
    }
    free(arena);
}

static void close_deferred(void *arena) { arena_close(arena); }

Arena *arena_open_deferred(Arena *owner) {
    Arena *arena = arena_open(NULL);
    arena_defer(owner, close_deferred, arena);
    return arena;
}

void arena_reset(Arena *arena) {
    release_contents(arena);
    Block *kept = arena->blocks;
    if (!kept) return;
    free_blocks(kept->next);
    ASAN_UNPOISON_MEMORY_REGION(kept->bytes, kept->used);
    memset(kept->bytes, 0, kept->used);
    ASAN_POISON_MEMORY_REGION(kept->bytes, kept->used);
    kept->next = NULL;
    kept->used = 0;
}

// glibc gives the top of its heap back to the system once 128 KB of it is free, so an arena that is
// opened for each batch would fault in fresh pages every time. The limit rises to twice the size
// of the largest block that has been freed.
static void raise_trim_limit(void) {
    void *volatile block = malloc((size_t)2 * LARGEST_BLOCK_BYTES);
    free(block);
}

// A large request gets a block of its own, behind the one being filled.
static Block *add_block(Arena *arena, size_t needed) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, raise_trim_limit);
    Block *current = arena->blocks;
    size_t usual = current ? MIN(2 * current->size, LARGEST_BLOCK_BYTES) : FIRST_BLOCK_BYTES;
    Block *block = allocate_zeroed(sizeof *block + MAX(needed, usual));
    block->size = MAX(needed, usual);
    ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
    Block **place = current && needed > usual ? &current->next : &arena->blocks;
    block->next = *place;
    *place = block;
    return block;
}

void *arena_alloc(Arena *arena, size_t size) {
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    Block *block = arena->blocks;
    if (!block || block->size - block->used < padded) block = add_block(arena, padded);
    void *memory = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void arena_defer(Arena *arena, void (*clean_up)(void *), void *argument) {
    arena->clean_ups = CLONE(arena, (CleanUp){arena->clean_ups, clean_up, argument});
}

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    *capacity = MAX(2 * count, 4);
    void *larger = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

int ints_find(Ints list, int wanted) {
    EACH (item, list) {
        if (*item == wanted) return (int)(item - list.items);
    }
    return -1;
}
