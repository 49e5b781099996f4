// Rows on disk, in one pile for each bin of some splitters.
#pragma once

#include <pthread.h>

#include "table/sort/split.h"

typedef struct {
    Arena *arena;
    Runtime *runtime;
    SpillFile *file;
    Splitters splitters;
    pthread_mutex_t lock;  // For `arena` and `piles`.
    Pile *piles;
} Spill;

// The spill has the use of `arena`, in which the splitters live too.
MUST_USE bool spill_open(Arena *arena, Runtime *runtime, Store *store, Splitters splitters,
                         Spill **out, Diag *diag);
// Writes out a pile that is in memory. Thread-safe.
MUST_USE bool spill_add(Spill *spill, const Pile *pile, Diag *diag);
