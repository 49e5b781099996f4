#include "base/utf8.h"

#include <utf8proc.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

size_t ascii_prefix(Str text) {
    size_t at = 0;
    for (uint64_t words[2]; at + sizeof words <= text.len; at += sizeof words) {
        memcpy(words, text.ptr + at, sizeof words);
        if ((words[0] | words[1]) & 0x8080808080808080U) break;
    }
    while (at < text.len && !(text.ptr[at] & 0x80)) at++;
    return at;
}

static size_t prefix_portable(Str text, size_t at) {
    while (at < text.len) {
        int32_t point;
        Str rest = str_slice(text, at, text.len);
        ssize_t size = rest.ptr[0] & 0x80
                           ? utf8proc_iterate((const uint8_t *)rest.ptr, (ssize_t)rest.len, &point)
                           : (ssize_t)ascii_prefix(rest);
        if (size < 0) break;
        at += (size_t)size;
    }
    return at;
}

#ifdef __x86_64__
// The method of Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte": three
// nibbles of each pair of bytes each look up the faults that they allow, and all three must agree.
enum {
    CUT_SHORT = 1,    // A lead byte, then no continuation.
    STRAY = 2,        // ASCII, then a continuation.
    OVERLONG_2 = 4,   // C0 or C1.
    OVERLONG_3 = 8,   // E0, then 80 to 9F.
    SURROGATE = 16,   // ED, then A0 to BF.
    BAD_F_8 = 32,     // F0, or F5 and up, then 80 to 8F.
    TOO_LARGE = 64,   // F4 and up, then 90 to BF.
    CONTINUED = 128,  // Two continuations, which is right only after a long lead.
    ANY_LOW = CUT_SHORT | STRAY | CONTINUED,
    PAST_F4 = ANY_LOW | BAD_F_8 | TOO_LARGE,
    ANY_TAIL = STRAY | CONTINUED | OVERLONG_2,
};
// clang-format off
static const uint8_t by_first_high[16] = {
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY,
    CONTINUED, CONTINUED, CONTINUED, CONTINUED,
    CUT_SHORT | OVERLONG_2, CUT_SHORT,
    CUT_SHORT | OVERLONG_3 | SURROGATE, CUT_SHORT | BAD_F_8 | TOO_LARGE};
static const uint8_t by_first_low[16] = {
    ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_F_8, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
    ANY_LOW | TOO_LARGE, PAST_F4, PAST_F4, PAST_F4,
    PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4, PAST_F4 | SURROGATE, PAST_F4, PAST_F4};
static const uint8_t by_second_high[16] = {
    CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
    ANY_TAIL | OVERLONG_3 | BAD_F_8, ANY_TAIL | OVERLONG_3 | TOO_LARGE,
    ANY_TAIL | SURROGATE | TOO_LARGE, ANY_TAIL | SURROGATE | TOO_LARGE,
    CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT};
// clang-format on

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256i load(const char *at) { return _mm256_loadu_si256((const void *)at); }

AVX2 static inline __m256i look_up(const uint8_t table[16], __m256i nibbles) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                               nibbles & _mm256_set1_epi8(15));
}

// Not zero if one of 32 bytes can't follow the three before it.
AVX2 static inline __m256i faults(const char *at) {
    __m256i first = load(at - 1);
    __m256i pairs = look_up(by_first_high, _mm256_srli_epi16(first, 4)) &
                    look_up(by_first_low, first) &
                    look_up(by_second_high, _mm256_srli_epi16(load(at), 4));
    __m256i after_long_lead = _mm256_subs_epu8(load(at - 2), _mm256_set1_epi8(0xE0 - 0x80)) |
                              _mm256_subs_epu8(load(at - 3), _mm256_set1_epi8(0xF0 - 0x80));
    return pairs ^ (after_long_lead & _mm256_set1_epi8((char)CONTINUED));
}

// Gives the start of a character, before which all is valid. The edges are left to portable code.
AVX2 static size_t skip_valid_avx2(Str text) {
    enum { STEP = 128, HEAD = 8 };
    size_t at = prefix_portable((Str){text.ptr, MIN(text.len, HEAD)}, 0);
    if (at < 3) return at;
    for (; at + STEP <= text.len; at += STEP) {
        const char *p = text.ptr + at;
        if (!_mm256_movemask_epi8(load(p - 3) | load(p) | load(p + 32) | load(p + 64) |
                                  load(p + 96)))
            continue;
        __m256i found = faults(p) | faults(p + 32) | faults(p + 64) | faults(p + 96);
        if (!_mm256_testz_si256(found, found)) break;
    }
    do at--;
    while (utf8_continues(text.ptr[at]));
    return at;
}
#endif

size_t utf8_prefix(Str text, Cpu cpu) {
#ifdef __x86_64__
    if (cpu.avx2) return prefix_portable(text, skip_valid_avx2(text));
#endif
    (void)cpu;
    return prefix_portable(text, 0);
}
