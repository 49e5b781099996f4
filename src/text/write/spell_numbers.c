// Each number becomes as many limbs as the tile's largest needs, spelled with all their zeros:
// -312.05 is 00000312 00500000. The point and the sign replace zeros, giving 0000-312 .0500000, and
// the field is the part of that which matters.
#include "text/write/spell_numbers.h"

#include "convert/digits.h"
#include "convert/limbs.h"

enum { MOST_LIMBS = 3 };
#define TEN_TO_7 (TEN_TO_8 / 10)

typedef struct {
    int64_t values[TILE_ROWS];  // A decimal's is in units of 10^-7.
    bool is_signed, is_decimal;
} Numbers;

// Multiplying by the inverse of 5^11 modulo 2^64 divides exactly, if there is no remainder.
static bool load_decimals(const Wide *items, size_t count, uint64_t nulls, int64_t *values) {
    const int64_t ten_to_11 = 1000 * TEN_TO_8;
    const uint64_t inverse = UINT64_C(0xFEE64690C913975);
    for (size_t row = 0; row < count; row++) {
        int64_t value = (int64_t)((uint64_t)(items[row] >> 11) * inverse);
        if (UNLIKELY((Int128)value * ten_to_11 != items[row]) && !(nulls >> row & 1)) return false;
        values[row] = value;
    }
    return true;
}

#define WIDEN(type)                                                                 \
    for (size_t row = 0; row < tile.count; row++) {                                 \
        out->values[row] = (int64_t)((const type *)vector->data)[tile.first + row]; \
    }                                                                               \
    return true

static bool load(const Vector *vector, Tile tile, uint64_t nulls, Numbers *restrict out) {
    Type type = vector->type;
    out->is_signed = type.kind != TYPE_UINT64;
    out->is_decimal = type.kind == TYPE_DECIMAL;
    switch (type.kind) {
    case TYPE_INT8: WIDEN(int8_t);
    case TYPE_UINT8: WIDEN(uint8_t);
    case TYPE_INT16: WIDEN(int16_t);
    case TYPE_CHAR:
    case TYPE_UINT16: WIDEN(uint16_t);
    case TYPE_NULL:
    case TYPE_INT32: WIDEN(int32_t);
    case TYPE_UINT32: WIDEN(uint32_t);
    case TYPE_INT64:
    case TYPE_UINT64: WIDEN(int64_t);
    default:
        return out->is_decimal && type.scale == 18 && type_width(type) == sizeof(Wide) &&
               load_decimals((const Wide *)vector->data + tile.first, tile.count, nulls,
                             out->values);
    }
}

// Gives a bit for each negative value.
static uint64_t drop_signs(int64_t *values) {
    uint64_t negatives = 0;
    for (int row = 0; row < TILE_ROWS; row++) {
        uint64_t negative = (uint64_t)values[row] >> 63;
        negatives |= negative << row;
        values[row] = (int64_t)(((uint64_t)values[row] ^ -negative) + negative);
    }
    return negatives;
}

// At least the largest value, and less than twice it.
static uint64_t all_bits(const int64_t *values) {
    uint64_t bits = 0;
    for (int row = 0; row < TILE_ROWS; row++) bits |= (uint64_t)values[row];
    return bits;
}

// The length of a fraction with its point, by its limb's `nonzero` bits.
#define TIMES_4(n) n, n, n, n
#define TIMES_16(n) TIMES_4(n), TIMES_4(n), TIMES_4(n), TIMES_4(n)
#define TIMES_32(n) TIMES_16(n), TIMES_16(n)
static const uint8_t fraction_lengths[128] = {
    0,          2,           3,           3,           TIMES_4(4),  TIMES_4(5),
    TIMES_4(5), TIMES_16(6), TIMES_32(7), TIMES_32(8), TIMES_32(8),
};

SPECIALIZED void spell_limbs(const int64_t *values, int whole_limbs, bool is_decimal, Cpu cpu,
                             Fields *restrict out) {
    int width = whole_limbs + is_decimal, whole_digits = whole_limbs * LIMB_DIGITS;
    uint32_t limbs[TILE_ROWS * MOST_LIMBS];
    uint8_t nonzero[TILE_ROWS * MOST_LIMBS];
    for (int row = 0; row < TILE_ROWS; row++) {
        uint64_t n = (uint64_t)values[row];
        uint32_t *limb = limbs + (row + 1) * width - 1;
        if (is_decimal) {
            *limb-- = n % TEN_TO_7;
            n /= TEN_TO_7;
        }
        for (int i = 1; i < whole_limbs; i++, n /= TEN_TO_8) *limb-- = n % TEN_TO_8;
        *limb = (uint32_t)n;
    }
    char *slot = fields_start(out, out->count, out->nulls, TILE_ROWS * width * LIMB_DIGITS);
    limbs_select(cpu)(limbs, TILE_ROWS * width, slot, nonzero);
    for (int row = 0; row < TILE_ROWS; row++, slot += width * LIMB_DIGITS) {
        const uint8_t *bits = nonzero + row * width;
        unsigned shown = 1U << (whole_digits - 1);
        for (int i = 0; i < whole_limbs; i++) shown |= (unsigned)bits[i] << LIMB_DIGITS * i;
        size_t zeros = (unsigned)__builtin_ctz(shown), end = whole_digits;
        if (is_decimal) {
            slot[whole_digits] = '.';
            end += fraction_lengths[bits[whole_limbs] >> 1];
        }
        out->items[row] = (Str){slot + zeros, end - zeros};
    }
}

static void spell_magnitudes(const Numbers *n, uint64_t largest, Cpu cpu, Fields *out) {
    if (n->is_decimal && largest < TEN_TO_8 * TEN_TO_7) {
        spell_limbs(n->values, 1, true, cpu, out);
    } else if (n->is_decimal) {
        spell_limbs(n->values, 2, true, cpu, out);
    } else if (largest < TEN_TO_8) {
        spell_limbs(n->values, 1, false, cpu, out);
    } else if (largest < TEN_TO_16) {
        spell_limbs(n->values, 2, false, cpu, out);
    } else {
        spell_limbs(n->values, 3, false, cpu, out);
    }
}

bool spell_numbers(const Vector *vector, Tile tile, Cpu cpu, Fields *out) {
    Numbers n;
    uint64_t nulls = tile_nulls(vector, tile), negatives = 0;
    TRY(load(vector, tile, nulls, &n));
    for (size_t row = tile.count; row < TILE_ROWS; row++) n.values[row] = 0;
    for (uint64_t left = nulls; left; left &= left - 1) n.values[__builtin_ctzll(left)] = 0;
    uint64_t largest = all_bits(n.values);
    if (n.is_signed && largest >> 63) {
        negatives = drop_signs(n.values);
        largest = 10 * MIN(all_bits(n.values), TEN_TO_16);  // The sign takes a digit's place.
    }
    out->count = tile.count;
    out->nulls = nulls;
    spell_magnitudes(&n, largest, cpu, out);
    for (; negatives; negatives &= negatives - 1) {
        Str *field = &out->items[__builtin_ctzll(negatives)];
        *field = (Str){field->ptr - 1, field->len + 1};
        *(char *)field->ptr = '-';
    }
    return true;
}
