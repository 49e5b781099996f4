#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// The C library keeps what is freed, so only small buffers come from it.
enum { LEAST_MAPPED_BYTES = 64 << 10, HUGE_PAGE_BYTES = 2 << 20 };

static void release_deferred(void *buffer) { buffer_release(buffer); }

void buffer_open(Buffer *buffer, Arena *arena, Budget *budget) {
    *buffer = (Buffer){.budget = budget};
    arena_defer(arena, release_deferred, buffer);
}

void buffer_release(Buffer *buffer) {
    if (buffer->capacity < LEAST_MAPPED_BYTES) {
        free(buffer->ptr);
    } else {
        munmap(buffer->ptr, buffer->capacity);
    }
    budget_return(buffer->budget, buffer->capacity);
    *buffer = (Buffer){.budget = buffer->budget};
}

// Null if the machine has no memory left.
static char *reallocate(const Buffer *old, size_t capacity) {
    if (capacity < LEAST_MAPPED_BYTES) return realloc(old->ptr, capacity);
    bool was_mapped = old->capacity >= LEAST_MAPPED_BYTES;
    char *memory = was_mapped ? mremap(old->ptr, old->capacity, capacity, MREMAP_MAYMOVE)
                              : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    // Huge pages make fresh memory about ten times cheaper to touch.
    if (capacity >= HUGE_PAGE_BYTES) madvise(memory, capacity, MADV_HUGEPAGE);
    if (!was_mapped && old->ptr) {
        memcpy(memory, old->ptr, old->capacity);
        free(old->ptr);
    }
    return memory;
}

void buffer_grow(Buffer *buffer, size_t capacity) {
    capacity = MAX(capacity, buffer->capacity + buffer->capacity / 2);
    size_t unit = capacity > HUGE_PAGE_BYTES      ? HUGE_PAGE_BYTES
                  : capacity > LEAST_MAPPED_BYTES ? LEAST_MAPPED_BYTES
                                                  : BUFFER_SLACK;
    capacity = (capacity + unit - 1) / unit * unit;
    buffer->ptr = reallocate(buffer, capacity);
    if (!buffer->ptr) {
        fputs("tarn: the machine is out of memory\n", stderr);
        abort();
    }
    budget_force(buffer->budget, capacity - buffer->capacity);
    buffer->capacity = capacity;
}
