#include "parquet/bounds.h"

#include <math.h>

#include "base/utf8.h"
#include "parquet/schema.h"

Value plain_decode(Type type, Str encoded) {
    float single;
    double real;
    switch (physical_type(type)) {
    case PHYSICAL_BOOLEAN: return value_integer(type, *encoded.ptr != 0);
    case PHYSICAL_INT32: return value_integer(type, (int32_t)load_32(encoded.ptr));
    case PHYSICAL_INT64: return value_integer(type, (int64_t)load_64(encoded.ptr));
    case PHYSICAL_FIXED_BYTES: return value_integer(type, (Int128)swap_128(load_128(encoded.ptr)));
    case PHYSICAL_FLOAT:
        memcpy(&single, encoded.ptr, sizeof single);
        return value_real(type, single);
    case PHYSICAL_DOUBLE: memcpy(&real, encoded.ptr, sizeof real); return value_real(type, real);
    default: return value_text(type, str_slice(encoded, LENGTH_BYTES, encoded.len));
    }
}

Str bound_encode(const Value *bound, UInt128 *space) {
    switch (physical_type(bound->type)) {
    case PHYSICAL_BYTES: return bound->text;
    case PHYSICAL_FLOAT: memcpy(space, &(float){(float)bound->real}, sizeof(float)); break;
    case PHYSICAL_DOUBLE: memcpy(space, &bound->real, sizeof(double)); break;
    case PHYSICAL_FIXED_BYTES: *space = swap_128((UInt128)bound->integer); break;
    default: *space = (UInt128)bound->integer;
    }
    return (Str){(const char *)space, physical_width(bound->type)};
}

bool bound_decode(Arena *arena, Type type, Str encoded, Value *out) {
    size_t width = physical_width(type);
    TRY(!width || encoded.len == width);
    *out = width ? plain_decode(type, encoded) : value_text(type, str_copy(arena, encoded));
    return true;
}

SPECIALIZED ChunkBounds integer_bounds(Type type, const PlainList *values, size_t width) {
    int64_t min = INT64_MAX, max = INT64_MIN;
    for (size_t i = 0; i < values->count; i++) {
        const char *place = values->bytes.ptr + i * width;
        int64_t n = width == 1   ? *place != 0
                    : width == 4 ? (int32_t)load_32(place)
                                 : (int64_t)load_64(place);
        min = MIN(min, n);
        max = MAX(max, n);
    }
    return (ChunkBounds){value_integer(type, min), value_integer(type, max)};
}

static ChunkBounds decimal_bounds(Type type, const PlainList *values) {
    const char *bytes = values->bytes.ptr;
    Int128 min = (Int128)swap_128(load_128(bytes)), max = min;
    for (size_t i = 1; i < values->count; i++) {
        Int128 n = (Int128)swap_128(load_128(bytes + i * sizeof n));
        if (UNLIKELY(n < min)) min = n;
        if (UNLIKELY(n > max)) max = n;
    }
    return (ChunkBounds){value_integer(type, min), value_integer(type, max)};
}

static ChunkBounds real_bounds(Type type, const PlainList *values) {
    const void *reals = values->bytes.ptr;
    double min = INFINITY, max = -INFINITY;
    bool has_nan = false;
    for (size_t i = 0; i < values->count; i++) {
        double real = values->width == 4 ? ((const float *)reals)[i] : ((const double *)reals)[i];
        min = MIN(real, min);
        max = MAX(real, max);
        has_nan |= isnan(real);
    }
    return (ChunkBounds){value_real(type, min == 0 ? -0.0 : min),
                         has_nan ? value_null(type) : value_real(type, max == 0 ? 0.0 : max)};
}

// The longest start of `text`, at most `most` bytes, that is a value of its type.
static Str cut(Type type, Str text, size_t most) {
    if (text.len <= most) return text;
    while (type.kind != TYPE_BINARY && most && utf8_continues(text.ptr[most])) most--;
    return str_slice(text, 0, most);
}

// Adding one to a character's last byte keeps UTF-8 valid, unless that byte is 0x7F or 0xBF.
static Value round_up(Arena *arena, Type type, Str text) {
    if (text.len <= LONGEST_BOUND_BYTES) return value_text(type, str_copy(arena, text));
    for (text = cut(type, text, LONGEST_BOUND_BYTES); text.len;
         text = cut(type, text, text.len - 1)) {
        uint8_t last = (uint8_t)text.ptr[text.len - 1];
        if (type.kind == TYPE_BINARY ? last == 0xFF : last == 0x7F || last == 0xBF) continue;
        char *raised = arena_copy(arena, text.ptr, text.len);
        raised[text.len - 1] = (char)(last + 1);
        return value_text(type, (Str){raised, text.len});
    }
    return value_null(type);
}

static ChunkBounds text_bounds(Arena *arena, Type type, const PlainList *values) {
    Str min = plain_decode(type, plain_at(values, 0)).text, max = min;
    uint64_t min_word = leading_word(min), max_word = min_word;
    for (size_t i = 1; i < values->count; i++) {
        Str encoded = plain_at(values, i), text = str_slice(encoded, LENGTH_BYTES, encoded.len);
        uint64_t word = leading_word(text);
        if (word <= min_word && str_compare(text, min) < 0) min = text, min_word = word;
        if (word >= max_word && str_compare(text, max) > 0) max = text, max_word = word;
    }
    return (ChunkBounds){value_text(type, str_copy(arena, cut(type, min, LONGEST_BOUND_BYTES))),
                         round_up(arena, type, max)};
}

ChunkBounds bounds_of(Arena *arena, Type type, const PlainList *values) {
    switch (physical_type(type)) {
    case PHYSICAL_BOOLEAN: return integer_bounds(type, values, 1);
    case PHYSICAL_INT32: return integer_bounds(type, values, 4);
    case PHYSICAL_INT64: return integer_bounds(type, values, 8);
    case PHYSICAL_FIXED_BYTES: return decimal_bounds(type, values);
    case PHYSICAL_BYTES: return text_bounds(arena, type, values);
    default: return real_bounds(type, values);
    }
}
