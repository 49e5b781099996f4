// Lists in which an item is found by its name in constant time.
// Invariants:
//   1. An item's first member is its name, a `Str`. Once added, it may only be emptied.
//   2. Items are added by APPEND_NAMED alone, and dropped by lowering `count`.
#pragma once

#include "base/str.h"

typedef struct NameIndex NameIndex;

// As a LIST.
#define NAMED_LIST(type)        \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
        NameIndex *index;       \
    }

#define APPEND_NAMED(arena, list, ...)                             \
    do {                                                           \
        APPEND(arena, list, __VA_ARGS__);                          \
        name_index_put(arena, &(list)->index, (list)->count - 1,   \
                       *(Str *)&(list)->items[(list)->count - 1]); \
    } while (0)

// The latest item of that name, or null.
#define FIND_NAMED(list, name, ignore_case)                                              \
    ((__typeof__((list).items))name_index_find((list).index, (list).items, (list).count, \
                                               sizeof *(list).items, name, ignore_case))

void name_index_put(Arena *arena, NameIndex **index, size_t place, Str name);
void *name_index_find(const NameIndex *index, void *items, size_t count, size_t item_size, Str name,
                      bool ignore_case);
