// A vector holds eight bytes of each of four fields, in text order, as 64-bit lanes.
// Shifts by 64 or more, and so by any negative count, give 0. Comparisons give -1 for true.
#include "text/read/quick_avx2.h"

#include "convert/calendar.h"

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

// Sixteen bytes of each field, `high` first.
typedef struct {
    __m256i high, low;
} Digits;

INLINE __m256i lanes(int64_t n) { return _mm256_set1_epi64x(n); }
INLINE __m256i bytes(char c) { return _mm256_set1_epi8(c); }
INLINE __m256i is_zero(__m256i v) { return _mm256_cmpeq_epi64(v, lanes(0)); }

INLINE __m256i times(__m256i small, int32_t factor) {
    return _mm256_mul_epi32(small, lanes(factor));
}
INLINE __m256i shift_down(__m256i v, int bits) { return _mm256_srli_epi64(v, bits); }
INLINE __m256i any_byte_over(__m256i v, __m256i limits) {
    return ~is_zero(_mm256_subs_epu8(v, limits));
}
INLINE uint64_t signs(__m256i v) { return (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(v)); }

INLINE __m256i load_sizes(const ScannedFields *fields, size_t i) {
    return _mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)&fields->size[i]));
}

// Sixteen bytes from `offset` past the start, or the end, of four fields.
INLINE Digits load_sixteen(const ScannedFields *fields, size_t i, bool from_end, int offset) {
    const void *at[FIELDS_AT_ONCE];
#pragma GCC unroll 4
    for (size_t k = 0; k < FIELDS_AT_ONCE; k++)
        at[k] =
            fields->text + offset + (fields->start[i + k] + (from_end ? fields->size[i + k] : 0));
    __m256i even = _mm256_loadu2_m128i(at[2], at[0]), odd = _mm256_loadu2_m128i(at[3], at[1]);
    return (Digits){_mm256_unpacklo_epi64(even, odd), _mm256_unpackhi_epi64(even, odd)};
}

// Keeps a field's bytes in one lane, as digit values, less a leading minus, which it notes.
// `skipped` is the number of bits before the field, and `kept` is a mask of the field.
INLINE __m256i isolate(__m256i text, __m256i kept, __m256i skipped, __m256i *minus) {
    __m256i sign = _mm256_cmpeq_epi8(text, bytes('-')) & _mm256_sllv_epi64(lanes(0xFF), skipped);
    *minus |= sign;
    return (text ^ bytes('0')) & kept & ~sign;
}

INLINE Digits load_digits(const ScannedFields *fields, size_t i, __m256i size, __m256i *negative) {
    Digits text = load_sixteen(fields, i, true, -16);
    __m256i bits = _mm256_slli_epi64(size, 3), minus = lanes(0);
    Digits d = {isolate(text.high, _mm256_sllv_epi64(lanes(-1), 128 - bits), 128 - bits, &minus),
                isolate(text.low, ~_mm256_srlv_epi64(lanes(-1), bits), 64 - bits, &minus)};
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
    d->low =
        _mm256_blendv_epi8(d->low, _mm256_slli_epi64(d->low, 8) | shift_down(d->high, 56), low);
    d->high = _mm256_blendv_epi8(d->high, _mm256_slli_epi64(d->high, 8), high);
    return _mm256_sad_epu8((low & bytes(1)) + (high & bytes(1)), lanes(0));
}

INLINE __m256i value_of_eight(__m256i digits) {
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    return times(fours, 10000) + shift_down(fours, 32);
}

// A lane is bad if its sign is set.
INLINE uint64_t read_numbers(const ScannedFields *fields, ShortLimits limits, bool point,
                             ShortNumbers *out) {
    uint64_t left = 0;
    for (size_t i = 0; i < fields->count; i += FIELDS_AT_ONCE) {
        __m256i size = load_sizes(fields, i);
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
        __m256i value = times(value_of_eight(d.high), 100000000) + value_of_eight(d.low);
        bad |= (count - 1) | (negative & is_zero(value));  // `digits` can't hold -0.
        bad |= any_byte_over(_mm256_max_epu8(d.high, d.low), bytes(9));
        value = (value ^ negative) - negative;
        bad |= (value < limits.least) | (value > limits.most);
        _mm256_storeu_si256((void *)&out->digits[i], value);
        left |= signs(bad) << i;
    }
    return left & bits_below(fields->count);
}

INLINE void store_integers(const ShortNumbers *n, size_t count, size_t width, void *restrict out) {
    for (size_t i = 0; i < count; i++) store_integer(out, i, width, n->digits[i]);
}

AVX2 static uint64_t short_integers(const ScannedFields *fields, Type type, void *out) {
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

AVX2 static uint64_t short_decimals(const ScannedFields *fields, Type type, void *out) {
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
AVX2 static uint64_t short_doubles(const ScannedFields *fields, double *out) {
    ShortNumbers n;
    ShortLimits limits = {-(INT64_C(1) << 53), INT64_C(1) << 53, MOST_DIGITS, MOST_DIGITS};
    uint64_t left = read_numbers(fields, limits, true, &n);
    for (size_t i = 0; i < fields->count; i++)
        out[i] = (double)n.digits[i] / (double)(int64_t)tens[n.places[i]];
    return left;
}

INLINE __m256i spread(const char word[8]) {
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)word));
}

// The digits of the `kept` bytes, which must lie between those of `least` and `most`.
INLINE __m256i read_shape(__m256i text, __m256i kept, const char least[8], const char most[8],
                          __m256i *bad) {
    __m256i digits = _mm256_sub_epi8(text, spread(least)) & kept;
    *bad |= any_byte_over(digits, _mm256_sub_epi8(spread(most), spread(least)));
    return digits;
}

// The two-digit number at a place.
INLINE __m256i pair_at(__m256i digits, int place) {
    return _mm256_maddubs_epi16(shift_down(digits, 8 * place), lanes(1 << 8 | 10));
}

// As `days_from_civil`, for yyyy-MM-dd. It leaves 29 February.
INLINE __m256i read_days(Digits text, __m256i *bad) {
    __m256i date = read_shape(text.high, lanes(-1), "0000-00-", "9999-19-", bad);
    __m256i day = pair_at(read_shape(text.low, lanes(0xFFFF), "00      ", "39      ", bad), 0);
    __m256i year = times(pair_at(date, 0), 100) + pair_at(date, 2), month = pair_at(date, 5);
    __m128i lengths = _mm_setr_epi8(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0, 0, 0);
    __m256i length = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(lengths), month);
    *bad |= (year - 1) | (12 - month) | (day - 1) | (length - day);
    __m256i early = month < 3, years = year + early;
    __m256i centuries = shift_down(times(years, 5243), 19);                          // years / 100
    __m256i since_march = shift_down(times(month - 3 + (early & 12), 979) + 15, 5);  // 30.6 a month
    return shift_down(times(years, 1461), 2) - centuries + shift_down(centuries, 2) + since_march +
           day - 1 - DAYS_FROM_MARCH_0_TO_1970;
}

// HH:mm:ss ["." digits], of `size` bytes, which may be none. A seventh place must be 0.
INLINE __m256i read_microseconds(Digits text, __m256i size, __m256i *bad) {
    __m256i time = read_shape(text.high, size > 0, "00:00:00", "29:59:59", bad);
    __m256i kept = _mm256_srlv_epi64(lanes(-1), 128 - _mm256_slli_epi64(size, 3));
    __m256i fraction = read_shape(text.low, kept, ".0000000", ".9999990", bad);
    __m256i hour = pair_at(time, 0),
            seconds = times(hour, 3600) + times(pair_at(time, 3), 60) + pair_at(time, 6);
    *bad |= 23 - hour;
    return times(seconds, SECOND_US) + value_of_eight(_mm256_slli_epi64(fraction, 8));
}

AVX2 static uint64_t iso_timestamps(const ScannedFields *fields, int64_t *out) {
    enum { DAY_SHIFT = 13 };  // Without these factors of two, a day's microseconds fit 32 bits.
    int64_t us[TILE_ROWS];
    uint64_t left = 0;
    for (size_t i = 0; i < fields->count; i += FIELDS_AT_ONCE) {
        Digits date = load_sixteen(fields, i, false, 0);
        __m256i size = load_sizes(fields, i), mark = shift_down(date.low, 16) & 0xFF;
        __m256i has_time =
            ((size == 19) | ((size > 20) & (size < 28))) & ((mark == 'T') | (mark == ' '));
        __m256i bad = ~has_time & (size != 10);
        __m256i days =
            _mm256_slli_epi64(times(read_days(date, &bad), DAY_US >> DAY_SHIFT), DAY_SHIFT);
        __m256i time = read_microseconds(load_sixteen(fields, i, false, 11), size - 11, &bad);
        _mm256_storeu_si256((void *)&us[i], _mm256_add_epi64(days, time));
        left |= signs(bad) << i;
    }
    memcpy(out, us, fields->count * sizeof *us);
    return left & bits_below(fields->count);
}
#endif

uint64_t quick_avx2(const ScannedFields *fields, Type type, Cpu cpu, void *out) {
#ifdef __x86_64__
    if (cpu.avx2 && type_is_integer(type)) return short_integers(fields, type, out);
    if (cpu.avx2 && type.kind == TYPE_TIMESTAMP) return iso_timestamps(fields, out);
    if (cpu.avx2 && type.kind == TYPE_DOUBLE) return short_doubles(fields, out);
    if (cpu.avx2 && type.kind == TYPE_DECIMAL && type.scale < MOST_DIGITS)
        return short_decimals(fields, type, out);
#endif
    (void)type, (void)cpu, (void)out;
    return bits_below(fields->count);
}
