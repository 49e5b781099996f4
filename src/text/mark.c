#include "text/mark.h"

#include "convert/digits.h"

// Shaped so that a compiler can vectorize the comparisons.
static size_t mark_portable(const char *text, size_t blocks, const char stops[MOST_STOPS],
                            uint64_t *masks) {
    size_t count = 0;
    for (size_t b = 0; b < blocks; b++, text += MARK_BLOCK_BYTES) {
        uint8_t hits[MARK_BLOCK_BYTES] = {0};
        for (int s = 0; s < MOST_STOPS; s++) {
            for (int i = 0; i < MARK_BLOCK_BYTES; i++) hits[i] |= text[i] == stops[s];
        }
        masks[b] = 0;
        for (int i = 0; i < MARK_BLOCK_BYTES; i += 8) {
            uint64_t eight;
            memcpy(&eight, hits + i, sizeof eight);
            masks[b] |= (uint64_t)digits_gather_flags(eight) << i;
        }
        count += __builtin_popcountll(masks[b]);
    }
    return count;
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static inline uint64_t mark_32(const char *text,
                                                               const __m256i *stops) {
    __m256i bytes = _mm256_loadu_si256((const void *)text), hits = _mm256_setzero_si256();
#pragma GCC unroll MOST_STOPS
    for (int s = 0; s < MOST_STOPS; s++) hits |= _mm256_cmpeq_epi8(bytes, stops[s]);
    return (uint32_t)_mm256_movemask_epi8(hits);
}

__attribute__((target("avx2,popcnt"))) static size_t mark_avx2(const char *text, size_t blocks,
                                                               const char stops[MOST_STOPS],
                                                               uint64_t *masks) {
    __m256i wide_stops[MOST_STOPS];
    for (int s = 0; s < MOST_STOPS; s++) wide_stops[s] = _mm256_set1_epi8(stops[s]);
    size_t count = 0;
    for (size_t b = 0; b < blocks; b++, text += MARK_BLOCK_BYTES) {
        masks[b] = mark_32(text, wide_stops) | mark_32(text + 32, wide_stops) << 32;
        count += __builtin_popcountll(masks[b]);
    }
    return count;
}
#endif

MarkKernel *mark_select(Cpu cpu) {
#ifdef __x86_64__
    if (cpu.avx2) return mark_avx2;
#endif
    (void)cpu;
    return mark_portable;
}
