// Numbers distinct values from 0, in the order of their arrival.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "parquet/plain.h"

typedef struct {
    PlainList values;
    Buffer slots;  // Open addressing over uint32_t: a value's number plus one, or 0.
    uint32_t mask;
    int shift;
} Dictionary;

void dictionary_open(Dictionary *dictionary, Arena *arena, Budget *budget, size_t width);
void dictionary_clear(Dictionary *dictionary, size_t width);
// Adds a value at the empty slot that `dictionary_probe` gave, and gives its number.
uint32_t dictionary_insert(Dictionary *dictionary, uint32_t *slot, Str value);

// Here and below, `width` repeats that of the values (0, 4, 8 or 16), best as a constant.
SPECIALIZED uint64_t dictionary_hash(Str value, size_t width) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15, other_odd = 0xC2B2AE3D27D4EB4F;
    if (!width) return XXH3_64bits(value.ptr, value.len);
    if (width == 4) return load_32(value.ptr) * golden_ratio;
    uint64_t n = load_64(value.ptr);
    if (width == 16) n += load_64(value.ptr + 8) * other_odd;
    return (n ^ n >> 29) * golden_ratio;
}

// The slot that holds `value`, or else the empty one where it belongs.
SPECIALIZED uint32_t *dictionary_probe(const Dictionary *dictionary, Str value, size_t width) {
    uint32_t *slots = (uint32_t *)dictionary->slots.ptr;
    const PlainList *values = &dictionary->values;
    size_t i = dictionary_hash(value, width) >> dictionary->shift;
    for (; LIKELY(slots[i]); i = (i + 1) & dictionary->mask) {
        size_t number = slots[i] - 1;
        bool same = width ? !memcmp(values->bytes.ptr + number * width, value.ptr, width)
                          : str_equal(plain_at(values, number), value);
        if (LIKELY(same)) break;
    }
    return &slots[i];
}

// Starts to load what probes for `count` values of 16 bytes will need. These loops have no branch
// to wait on, so their misses overlap.
static inline void dictionary_prefetch(const Dictionary *dictionary, const char *values,
                                       size_t count) {
    enum { WIDTH = 16, TOGETHER = 64 };
    const uint32_t *slots[TOGETHER];
    for (size_t done = 0; done < count; done += TOGETHER) {
        size_t some = MIN(count - done, TOGETHER);
        for (size_t i = 0; i < some; i++) {
            uint64_t hash = dictionary_hash((Str){values + (done + i) * WIDTH, WIDTH}, WIDTH);
            __builtin_prefetch(slots[i] = (const uint32_t *)dictionary->slots.ptr +
                                          (hash >> dictionary->shift));
        }
        for (size_t i = 0; i < some; i++)
            __builtin_prefetch(dictionary->values.bytes.ptr +
                               (size_t)(*slots[i] - !!*slots[i]) * WIDTH);
    }
}

SPECIALIZED uint32_t dictionary_add(Dictionary *dictionary, Str value, size_t width) {
    uint32_t *slot = dictionary_probe(dictionary, value, width);
    return LIKELY(*slot) ? *slot - 1 : dictionary_insert(dictionary, slot, value);
}
