// Memory that belongs to a lifetime, and the growable list that lives in it.
// Invariants:
//   1. One thread uses an arena at a time.
//   2. Allocations are zeroed, aligned to 16 bytes and never null.
//   3. Closing an arena closes its open children and runs its clean-ups, newest first.
#pragma once

#include "base/common.h"

typedef struct Arena Arena;

// `parent` may be null. Opening and closing a child count as using the parent.
Arena *arena_open(Arena *parent);
// One that `owner` closes in its turn among the clean-ups, and so after all of its children.
Arena *arena_open_deferred(Arena *owner);
void arena_close(Arena *arena);
// Like closing and reopening, but keeps a block for reuse.
void arena_reset(Arena *arena);
void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *bytes, size_t size) __attribute__((returns_nonnull));
void arena_defer(Arena *arena, void (*clean_up)(void *), void *argument);

#define NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
// CLONE(arena, (Point){.x = 1}) or CLONE(arena, *point)
#define CLONE(arena, ...) \
    ((__typeof__(__VA_ARGS__) *)arena_copy(arena, &(__VA_ARGS__), sizeof(__VA_ARGS__)))

// A zeroed list is empty. Pushing may move the items; copies of a list must not both push.
#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
// Appends a zeroed item and gives its address.
#define PUSH(arena, list)                                                                          \
    ((list)->items =                                                                               \
         list_grow(arena, (list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items), \
     &(list)->items[(list)->count++])
// Appends a value, which is computed first and so may itself push.
#define APPEND(arena, list, ...)                              \
    do {                                                      \
        __typeof__(*(list)->items) appended_ = (__VA_ARGS__); \
        *PUSH(arena, list) = appended_;                       \
    } while (0)
// `item` points at each item in turn.
#define EACH(item, list)                                 \
    for (__typeof__(*(list).items) *item = (list).items; \
         item && item < (list).items + (list).count; item++)

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));

typedef LIST(int) Ints;
// An empty list that holds this many without moving.
static inline Ints ints_reserve(Arena *arena, size_t count) {
    return (Ints){NEW_ARRAY(arena, int, count), 0, count};
}
static inline Ints ints_run(Arena *arena, size_t first, size_t count) {
    Ints run = ints_reserve(arena, count);
    for (; run.count < count; run.count++) run.items[run.count] = (int)(first + run.count);
    return run;
}
int ints_find(Ints list, int wanted);  // Its place, or -1.
static inline bool ints_contain(Ints list, int wanted) { return ints_find(list, wanted) >= 0; }
