#include "text/find.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef uint64_t MatchBlock(const char *block, char byte);

__attribute__((always_inline)) static inline void find_with(MatchBlock *match, const char *text,
                                                            size_t blocks, Str needle,
                                                            uint64_t *masks) {
    char first = needle.ptr[0];
    for (size_t b = 0; b < blocks; b++) masks[b] = match(text + BLOCK_BYTES * b, first);
    for (size_t i = 1; i < needle.len; i++) {
        for (size_t b = 0; b < blocks; b++) {
            if (masks[b]) masks[b] &= match(text + BLOCK_BYTES * b + i, needle.ptr[i]);
        }
    }
}

// The compiler's own vectors become NEON or SSE2, whichever the target always has.
static inline uint64_t match_portable(const char *block, char byte) {
    typedef char Bytes __attribute__((vector_size(16)));
    typedef uint64_t Words __attribute__((vector_size(16)));
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK_BYTES; at += 16) {
        Bytes bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        // Each match keeps its own bit, and the product sums a word's bytes into its top one.
        Words bits = (Words)(bytes == byte) & 0x8040201008040201U;
        mask |= (bits[0] * 0x0101010101010101U >> 56 | bits[1] * 0x0101010101010101U >> 56 << 8)
                << at;
    }
    return mask;
}

static void find_portable(const char *text, size_t blocks, Str needle, uint64_t *masks) {
    find_with(match_portable, text, blocks, needle, masks);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static inline uint64_t match_avx2(const char *block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)block), wanted);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(block + 32)), wanted);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

__attribute__((target("avx2"))) static void find_avx2(const char *text, size_t blocks, Str needle,
                                                      uint64_t *masks) {
    find_with(match_avx2, text, blocks, needle, masks);
}
#endif

FindKernel *find_select(Cpu cpu) {
#ifdef __x86_64__
    if (cpu.avx2) return find_avx2;
#endif
    (void)cpu;
    return find_portable;
}
