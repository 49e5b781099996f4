// Decimal digits, eight at a time in one register. The writers give the result's end, and may
// scribble on the eight bytes after it.
#pragma once

#include "base/common.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first digit is the lowest byte");

#define TEN_TO_8 UINT64_C(100000000)
#define TEN_TO_16 (TEN_TO_8 * TEN_TO_8)
#define TEN_TO_18 (100 * TEN_TO_16)

// Divides by 10^18 with two multiplications; the quotient must fit 64 bits. From Möller and
// Granlund, "Improved division by invariant integers", algorithm 4.
static inline uint64_t divide_by_ten_to_18(UInt128 n, uint64_t *remainder) {
    enum { SHIFT = 4 };  // Brings the divisor's top bit to bit 63.
    const uint64_t divisor = TEN_TO_18 << SHIFT, reciprocal = (uint64_t)(~(UInt128)0 / divisor);
    n <<= SHIFT;
    UInt128 estimate = (UInt128)reciprocal * (uint64_t)(n >> 64) + n;
    uint64_t quotient = (uint64_t)(estimate >> 64) + 1;
    uint64_t rest = (uint64_t)n - quotient * divisor;
    uint64_t too_high = -(uint64_t)(rest > (uint64_t)estimate);
    quotient += too_high;
    rest += too_high & divisor;
    bool too_low = rest >= divisor;
    *remainder = (too_low ? rest - divisor : rest) >> SHIFT;
    return quotient + too_low;
}

// Turns four numbers below 100, one in each 16 bits, into two digits each.
static inline uint64_t digits_from_pairs(uint64_t pairs) {
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (pairs - 10 * tens) << 8;
}

// The digits of a number below 10^8, as bytes from 0 to 9.
static inline uint64_t digits_spread(uint32_t n) {
    uint64_t fours = n / 10000 | (uint64_t)(n % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    return digits_from_pairs(hundreds | (fours - 100 * hundreds) << 16);
}

static inline char *digits_store(char *out, uint64_t digits) {
    digits |= UINT64_C(0x3030303030303030);
    memcpy(out, &digits, sizeof digits);
    return out + sizeof digits;
}

// Exactly eight digits.
static inline char *digits_padded(char *out, uint32_t n) {
    return digits_store(out, digits_spread(n));
}

// Eight digits less their leading zeros, but at least one.
static inline char *digits_leading(char *out, uint32_t n) {
    uint64_t digits = digits_spread(n);
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return digits_store(out, digits >> 8 * zeros) - zeros;
}

static inline int digits_trailing_zeros(uint64_t digits) {
    return digits ? __builtin_ctzll(__builtin_bswap64(digits)) / 8 : 8;
}

// Eight digits less their trailing zeros, which are stored all the same.
static inline char *digits_trailing(char *out, uint32_t n) {
    uint64_t digits = digits_spread(n);
    return digits_store(out, digits) - digits_trailing_zeros(digits);
}

static inline char *digits_unsigned(char *out, uint64_t n) {
    if (n < TEN_TO_8) return digits_leading(out, (uint32_t)n);
    if (n < TEN_TO_16) {
        out = digits_leading(out, (uint32_t)(n / TEN_TO_8));
    } else {
        out = digits_leading(out, (uint32_t)(n / TEN_TO_16));
        out = digits_padded(out, (uint32_t)(n / TEN_TO_8 % TEN_TO_8));
    }
    return digits_padded(out, (uint32_t)(n % TEN_TO_8));
}

static inline char *digits_sign(char *out, bool negative) {
    *out = '-';
    return out + negative;
}

// One bit for each of eight bytes that are 0 or 1.
static inline uint8_t digits_gather_flags(uint64_t flags) {
    return (uint8_t)(flags * UINT64_C(0x0102040810204080) >> 56);
}
