// Watches whether one worker's rows arrive in clustered order.
#pragma once

#include "table/sort/sort_key.h"

typedef struct {
    const SortKeyFormat *key;
    Buffer latest, next;  // Long keys.
    uint64_t latest_word;
    bool broken;
} Ascent;

void ascent_open(Ascent *ascent, Arena *arena, Budget *budget, const SortKeyFormat *key);
// Whether no row so far, the batch's included, sorts before an earlier one.
bool ascent_holds(Ascent *ascent, const Batch *batch);
