#include "convert/limbs.h"

#include "convert/digits.h"

static void spell_portable(const uint32_t *limbs, size_t count, char *digits, uint8_t *nonzero) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (size_t i = 0; i < count; i++) {
        uint64_t spread = digits_spread(limbs[i]);
        digits_store(digits + LIMB_DIGITS * i, spread);
        nonzero[i] = digits_gather_flags((spread + 15 * ones) >> 4 & ones);
    }
}

#ifdef __x86_64__
#include <immintrin.h>

// Halves each limb three times, dividing by multiplying: by 10^4, by 100 and by 10.
__attribute__((target("avx2"))) static void spell_avx2(const uint32_t *limbs, size_t count,
                                                       char *digits, uint8_t *nonzero) {
    for (size_t i = 0; i < count; i += LIMBS_AT_ONCE) {
        __m256i n = _mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)(limbs + i)));
        __m256i high = _mm256_srli_epi64(_mm256_mul_epu32(n, _mm256_set1_epi32(109951163)), 40);
        __m256i low = _mm256_sub_epi32(n, _mm256_mul_epu32(high, _mm256_set1_epi32(10000)));
        n = high | _mm256_slli_epi64(low, 32);
        high = _mm256_srli_epi16(_mm256_mulhi_epu16(n, _mm256_set1_epi16(5243)), 3);
        low = _mm256_sub_epi16(n, _mm256_mullo_epi16(high, _mm256_set1_epi16(100)));
        n = high | _mm256_slli_epi32(low, 16);
        high = _mm256_mulhi_epu16(n, _mm256_set1_epi16(6554));
        low = _mm256_sub_epi16(n, _mm256_mullo_epi16(high, _mm256_set1_epi16(10)));
        n = high | _mm256_slli_epi16(low, 8);
        _mm256_storeu_si256((void *)(digits + LIMB_DIGITS * i), n | _mm256_set1_epi8('0'));
        int mask = _mm256_movemask_epi8(_mm256_cmpgt_epi8(n, _mm256_setzero_si256()));
        memcpy(nonzero + i, &mask, sizeof mask);
    }
}
#endif

LimbKernel *limbs_select(Cpu cpu) {
#ifdef __x86_64__
    if (cpu.avx2) return spell_avx2;
#endif
    (void)cpu;
    return spell_portable;
}
