#include "table/sort/ascent.h"

void ascent_open(Ascent *ascent, Arena *arena, Budget *budget, const SortKeyFormat *key) {
    *ascent = (Ascent){.key = key};
    buffer_open(&ascent->latest, arena, budget);
    buffer_open(&ascent->next, arena, budget);
}

bool ascent_holds(Ascent *a, const Batch *batch) {
    for (size_t row = 0; !a->broken && row < batch->rows; row++) {
        Buffer key = a->next;
        key.len = 0;
        sort_key_append(a->key, batch->columns, row, &key);
        a->broken = a->latest.len && str_compare(buffer_str(&key), buffer_str(&a->latest)) < 0;
        a->next = a->latest;
        a->latest = key;
    }
    return !a->broken;
}
