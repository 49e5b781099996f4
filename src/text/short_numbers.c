// Each field is right-aligned in two 64-bit lanes, `high` and `low`, whose bytes are in text order.
// Shifts by 64 or more, and so by any negative count, give 0.
#include "text/short_numbers.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define INLINE __attribute__((always_inline)) AVX2 static inline

// Field i is digits[i] / 10^places[i].
typedef struct {
    int64_t digits[TILE_ROWS], places[TILE_ROWS];
} ShortNumbers;

typedef struct {
    int64_t least, most;  // For `digits`.
    int most_whole_digits, most_places;
} ShortLimits;

typedef struct {
    __m256i high, low;
} Digits;

INLINE __m256i lanes(int64_t n) { return _mm256_set1_epi64x(n); }
INLINE __m256i bytes(char c) { return _mm256_set1_epi8(c); }
INLINE __m256i is_zero(__m256i v) { return _mm256_cmpeq_epi64(v, lanes(0)); }

INLINE const void *last_sixteen(const Fields *fields, size_t i) {
    return fields->text + fields->start[i] + fields->size[i] - 16;
}

// Keeps a field's bytes in one lane, as digit values, less a leading minus, which it notes.
// `skipped` is the number of bits before the field, and `kept` is a mask of the field.
INLINE __m256i isolate(__m256i text, __m256i kept, __m256i skipped, __m256i *minus) {
    __m256i sign = _mm256_cmpeq_epi8(text, bytes('-')) & _mm256_sllv_epi64(lanes(0xFF), skipped);
    *minus |= sign;
    return (text ^ bytes('0')) & kept & ~sign;
}

INLINE Digits load_digits(const Fields *fields, size_t i, __m256i size, __m256i *negative) {
    __m256i even = _mm256_loadu2_m128i(last_sixteen(fields, i + 2), last_sixteen(fields, i));
    __m256i odd = _mm256_loadu2_m128i(last_sixteen(fields, i + 3), last_sixteen(fields, i + 1));
    __m256i bits = _mm256_slli_epi64(size, 3), minus = lanes(0);
    Digits d = {isolate(_mm256_unpacklo_epi64(even, odd), _mm256_sllv_epi64(lanes(-1), 128 - bits),
                        128 - bits, &minus),
                isolate(_mm256_unpackhi_epi64(even, odd), ~_mm256_srlv_epi64(lanes(-1), bits),
                        64 - bits, &minus)};
    *negative = ~is_zero(minus);
    return d;
}

// The bytes up to a lane's first point, with it; none if it has no point.
INLINE __m256i through_point(__m256i digits) {
    __m256i points = _mm256_cmpeq_epi8(digits, bytes('.' ^ '0')) & bytes((char)0x80);
    return (points ^ (__m256i)((__v4du)points - 1)) & ~is_zero(points);
}

// Moves the bytes before the point up over it, and gives how many moved, the point included.
INLINE __m256i close_up_point(Digits *d) {
    __m256i low = through_point(d->low), high = through_point(d->high) | ~is_zero(low);
    d->low = _mm256_blendv_epi8(d->low,
                                _mm256_slli_epi64(d->low, 8) | _mm256_srli_epi64(d->high, 56), low);
    d->high = _mm256_blendv_epi8(d->high, _mm256_slli_epi64(d->high, 8), high);
    return _mm256_sad_epu8((low & bytes(1)) + (high & bytes(1)), lanes(0));
}

INLINE __m256i value_of_eight(__m256i digits) {
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return _mm256_mul_epu32(fours, lanes(10000)) + _mm256_srli_epi64(fours, 32);
}

// Comparisons give -1 for true, and a lane is bad if its sign is set.
INLINE uint64_t read_numbers(const Fields *fields, ShortLimits limits, bool point,
                             ShortNumbers *out) {
    uint64_t left = 0;
    for (size_t i = 0; i < fields->count; i += FIELDS_AT_ONCE) {
        __m256i size = _mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)&fields->size[i]));
        __m256i negative, bad = 16 - size;
        Digits d = load_digits(fields, i, size, &negative);
        __m256i count = size + negative;
        if (point) {
            __m256i moved = close_up_point(&d), places = -moved & 15;
            __m256i too_fine = places > limits.most_places;
            count += moved > 0;
            bad |= too_fine | (limits.most_whole_digits - count + places);
            _mm256_storeu_si256((void *)&out->places[i], places & ~too_fine);
        }
        __m256i value =
            _mm256_mul_epu32(value_of_eight(d.high), lanes(100000000)) + value_of_eight(d.low);
        bad |= (count - 1) | (negative & is_zero(value));  // `digits` can't hold -0.
        bad |= ~is_zero(_mm256_subs_epu8(_mm256_max_epu8(d.high, d.low), bytes(9)));
        value = (value ^ negative) - negative;
        bad |= (value < limits.least) | (value > limits.most);
        _mm256_storeu_si256((void *)&out->digits[i], value);
        left |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(bad)) << i;
    }
    return left & tile_bits(fields->count);
}

INLINE void store_integers(const ShortNumbers *n, size_t count, size_t width, void *restrict out) {
    for (size_t i = 0; i < count; i++) store_integer(out, i, width, n->digits[i]);
}

AVX2 static uint64_t short_integers(const Fields *fields, Type type, void *out) {
    ShortNumbers n;
    ShortLimits limits = {.least = (int64_t)type_min(type),
                          .most = (int64_t)MIN(type_max(type), INT64_MAX)};
    uint64_t left = read_numbers(fields, limits, false, &n);
    switch (type_width(type)) {
    case 1: store_integers(&n, fields->count, 1, out); break;
    case 2: store_integers(&n, fields->count, 2, out); break;
    case 4: store_integers(&n, fields->count, 4, out); break;
    default: store_integers(&n, fields->count, 8, out);
    }
    return left;
}

INLINE void store_decimals(const ShortNumbers *n, size_t count, int scale, size_t width,
                           void *out) {
    for (size_t i = 0; i < count; i++)
        store_integer(out, i, width, (Int128)n->digits[i] * (int64_t)tens[scale - n->places[i]]);
}

AVX2 static uint64_t short_decimals(const Fields *fields, Type type, void *out) {
    ShortNumbers n;
    ShortLimits limits = {INT64_MIN, INT64_MAX, type.precision - type.scale, type.scale};
    uint64_t left = read_numbers(fields, limits, true, &n);
    if (type_width(type) == sizeof(Wide)) {
        store_decimals(&n, fields->count, type.scale, sizeof(Wide), out);
    } else {
        store_decimals(&n, fields->count, type.scale, type_width(type), out);
    }
    return left;
}

// Both the digits and the power of ten are exact as doubles, so the division rounds once.
AVX2 static uint64_t short_doubles(const Fields *fields, double *out) {
    ShortNumbers n;
    ShortLimits limits = {-(INT64_C(1) << 53), INT64_C(1) << 53, MOST_DIGITS, MOST_DIGITS};
    uint64_t left = read_numbers(fields, limits, true, &n);
    for (size_t i = 0; i < fields->count; i++)
        out[i] = (double)n.digits[i] / (double)(int64_t)tens[n.places[i]];
    return left;
}
#endif

uint64_t short_numbers(const Fields *fields, Type type, Cpu cpu, void *out) {
#ifdef __x86_64__
    if (cpu.avx2 && type_is_integer(type)) return short_integers(fields, type, out);
    if (cpu.avx2 && type.kind == TYPE_DOUBLE) return short_doubles(fields, out);
    if (cpu.avx2 && type.kind == TYPE_DECIMAL && type.scale < MOST_DIGITS)
        return short_decimals(fields, type, out);
#endif
    (void)type, (void)cpu, (void)out;
    return tile_bits(fields->count);
}
