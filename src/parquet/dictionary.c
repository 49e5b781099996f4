#include "parquet/dictionary.h"

// A sparse table has few collisions, each of which is a mispredicted branch.
enum { FIRST_BITS = 11, SLOTS_FOR_EACH_VALUE = 4 };

static void rebuild(Dictionary *dictionary, int bits) {
    size_t bytes = sizeof(uint32_t) << bits;
    memset(buffer_reuse(&dictionary->slots, bytes), 0, bytes);
    dictionary->mask = (1U << bits) - 1;
    dictionary->shift = 64 - bits;
    const PlainList *values = &dictionary->values;
    for (uint32_t i = 0; i < values->count; i++)
        *dictionary_probe(dictionary, plain_at(values, i), values->width) = i + 1;
}

void dictionary_open(Dictionary *dictionary, Arena *arena, Budget *budget, size_t width) {
    plain_open(&dictionary->values, arena, budget, width);
    buffer_open(&dictionary->slots, arena, budget);
    rebuild(dictionary, FIRST_BITS);
}

void dictionary_clear(Dictionary *dictionary, size_t width) {
    plain_clear(&dictionary->values, width);
    rebuild(dictionary, FIRST_BITS);
}

uint32_t dictionary_insert(Dictionary *dictionary, uint32_t *slot, Str value) {
    PlainList *values = &dictionary->values;
    buffer_add(&values->bytes, value);
    plain_end_value(values);
    *slot = (uint32_t)values->count;
    if (values->count > dictionary->mask / SLOTS_FOR_EACH_VALUE)
        rebuild(dictionary, 64 - dictionary->shift + 2);
    return (uint32_t)values->count - 1;
}
