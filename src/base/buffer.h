// Growable bytes that are counted against a budget and go back to the system when released.
// Growth never fails, even if it overdraws the budget: the owner sizes its work by the limit.
#pragma once

#include "base/runtime.h"

// This many bytes past any reserved room may be read and written, so short copies can be blind.
enum { BUFFER_SLACK = 64 };

typedef struct {
    Budget *budget;
    char *ptr;
    size_t len, capacity;
} Buffer;

// Starts an empty buffer, which must not move, and releases it when `arena` closes.
void buffer_open(Buffer *buffer, Arena *arena, Budget *budget);
// Leaves it empty and fit for reuse.
void buffer_release(Buffer *buffer);
void buffer_grow(Buffer *buffer, size_t capacity);

// Makes room for `size` more bytes and gives their place; the caller advances `len`.
static inline void *buffer_reserve(Buffer *buffer, size_t size) {
    size_t needed = buffer->len + size + BUFFER_SLACK;
    if (UNLIKELY(needed > buffer->capacity)) buffer_grow(buffer, needed);
    return buffer->ptr + buffer->len;
}

// Appends `size` bytes of any content, and gives their place.
static inline void *buffer_extend(Buffer *buffer, size_t size) {
    void *place = buffer_reserve(buffer, size);
    buffer->len += size;
    return place;
}

// Drops the contents, and gives `size` bytes of any content.
static inline void *buffer_reuse(Buffer *buffer, size_t size) {
    buffer->len = 0;
    return buffer_extend(buffer, size);
}

static inline void buffer_add(Buffer *buffer, Str bytes) {
    if (bytes.len) memcpy(buffer_extend(buffer, bytes.len), bytes.ptr, bytes.len);
}

static inline Str buffer_str(const Buffer *buffer) { return (Str){buffer->ptr, buffer->len}; }
