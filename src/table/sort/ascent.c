#include "table/sort/ascent.h"

void ascent_open(Ascent *ascent, Arena *arena, Budget *budget, const SortKeyFormat *key) {
    *ascent = (Ascent){.key = key};
    buffer_open(&ascent->latest, arena, budget);
    buffer_open(&ascent->next, arena, budget);
}

static void follow_long_keys(Ascent *a, const Batch *batch) {
    for (size_t row = 0; !a->broken && row < batch->rows; row++) {
        Buffer key = a->next;
        key.len = 0;
        sort_key_append(a->key, batch->columns, row, &key);
        a->broken = a->latest.len && str_compare(buffer_str(&key), buffer_str(&a->latest)) < 0;
        a->next = a->latest;
        a->latest = key;
    }
}

static void follow_words(Ascent *a, const Batch *batch) {
    uint16_t rows[BATCH_ROWS];
    uint64_t words[1 + BATCH_ROWS];
    for (size_t i = 0; i < batch->rows; i++) rows[i] = (uint16_t)i;
    words[0] = a->latest_word;
    sort_key_words(a->key, (Selection){batch->columns, rows, batch->rows}, words + 1);
    for (size_t i = 0; i < batch->rows; i++) a->broken |= words[i + 1] < words[i];
    a->latest_word = words[batch->rows];
}

bool ascent_holds(Ascent *a, const Batch *batch) {
    if (!a->broken) (a->key->is_long ? follow_long_keys : follow_words)(a, batch);
    return !a->broken;
}
