#include "parquet/chunk_bounds.h"

static bool decode_integer(Physical physical, Str encoded, Int128 *out) {
    if (physical == PHYSICAL_INT32 && encoded.len == sizeof(int32_t)) {
        *out = (int32_t)load_32(encoded.ptr);
    } else if (physical == PHYSICAL_INT64 && encoded.len == sizeof(int64_t)) {
        *out = (int64_t)load_64(encoded.ptr);
    } else {
        TRY(physical == PHYSICAL_FIXED_BYTES && encoded.len && encoded.len <= sizeof *out);
        UInt128 bits = (int8_t)encoded.ptr[0] < 0 ? ~(UInt128)0 : 0;
        for (size_t i = 0; i < encoded.len; i++) bits = bits << 8 | (uint8_t)encoded.ptr[i];
        *out = (Int128)bits;
    }
    return true;
}

static bool holds_numbers_of(const Leaf *leaf, Type type) {
    if (type.kind == TYPE_DECIMAL)
        return leaf->meaning == MEANS_DECIMAL && leaf->scale == type.scale;
    TRY(leaf->physical != PHYSICAL_FIXED_BYTES);
    if (type.kind == TYPE_DATE) return leaf->meaning == MEANS_DATE;
    if (type.kind == TYPE_TIMESTAMP)
        return leaf->physical == PHYSICAL_INT64 &&
               (leaf->meaning == MEANS_MILLISECONDS || leaf->meaning == MEANS_MICROSECONDS);
    return type_is_integer(type) && leaf->meaning == MEANS_PLAIN;
}

// Floats have none, since writers differ on NaN.
static Value decode_bound(const Leaf *leaf, Str encoded, Type type) {
    Int128 number;
    if (!encoded.ptr) return value_null(type);
    if (type.kind == TYPE_STRING && leaf->meaning == MEANS_TEXT && leaf->physical == PHYSICAL_BYTES)
        return value_text(type, encoded);
    if (!holds_numbers_of(leaf, type) || !decode_integer(leaf->physical, encoded, &number))
        return value_null(type);
    if (leaf->meaning == MEANS_MILLISECONDS) number *= 1000;
    bool fits = number >= type_min(type) && number <= type_max(type);
    return fits ? value_integer(type, number) : value_null(type);
}

ChunkBounds chunk_bounds(const Leaf *leaf, const ChunkPlace *chunk, Type type) {
    return (ChunkBounds){decode_bound(leaf, chunk->min, type),
                         decode_bound(leaf, chunk->max, type)};
}
