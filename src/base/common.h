// Macros and scalar types that every file uses.
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 UInt128;

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(n) __attribute__((format(printf, n, n + 1)))
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define TRY(call)                  \
    do {                           \
        if (!(call)) return false; \
    } while (0)

// For a function that is compiled into each caller, with that caller's constants and instructions.
#define SPECIALIZED static inline __attribute__((always_inline))

static inline UInt128 magnitude_of(Int128 n) { return n < 0 ? -(UInt128)n : (UInt128)n; }

// Sets each bit that has an odd number of bits at or below it.
SPECIALIZED uint64_t running_parity(uint64_t mask) {
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
    return mask;
}

// Unaligned loads.
static inline uint32_t load_32(const void *place) {
    uint32_t n;
    memcpy(&n, place, sizeof n);
    return n;
}

static inline uint64_t load_64(const void *place) {
    uint64_t n;
    memcpy(&n, place, sizeof n);
    return n;
}

static inline UInt128 load_128(const void *place) {
    UInt128 n;
    memcpy(&n, place, sizeof n);
    return n;
}
