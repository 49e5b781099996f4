#include "formats/avro_bounds.h"

#include "formats/avro_container.h"

enum { MOST_NESTING = 64, MOST_PARTS = 100000, MOST_FIXED_BYTES = 1 << 20 };

struct AvroShape {
    avro_type_t kind;
    size_t size;  // Of a value of fixed size, or an enum's number of symbols.
    bool takes_bytes;
    LIST(AvroShape) parts;
};

typedef struct {
    Arena *arena;
    size_t parts, fixed_bytes;
} Shaper;

static avro_schema_t part_of(avro_schema_t schema, size_t i) {
    switch (avro_typeof(schema)) {
    case AVRO_RECORD:
        if (i == avro.avro_schema_record_size(schema)) return NULL;
        return avro.avro_schema_record_field_get_by_index(schema, (int)i);
    case AVRO_UNION:
        if (i == avro.avro_schema_union_size(schema)) return NULL;
        return avro.avro_schema_union_branch(schema, (int)i);
    case AVRO_ARRAY: return i ? NULL : avro.avro_schema_array_items(schema);
    case AVRO_MAP: return i ? NULL : avro.avro_schema_map_values(schema);
    default: return NULL;
    }
}

static size_t size_of(avro_schema_t schema) {
    switch (avro_typeof(schema)) {
    case AVRO_BOOLEAN: return 1;
    case AVRO_FLOAT: return sizeof(float);
    case AVRO_DOUBLE: return sizeof(double);
    case AVRO_FIXED: return (size_t)avro.avro_schema_fixed_size(schema);
    case AVRO_ENUM: return (size_t)avro.avro_schema_enum_number_of_symbols(schema);
    default: return 0;
    }
}

static bool find_shape(Shaper *s, avro_schema_t schema, int depth, AvroShape *out) {
    TRY(depth < MOST_NESTING && ++s->parts < MOST_PARTS);
    if (is_avro_link(schema))
        return find_shape(s, avro.avro_schema_link_target(schema), depth + 1, out);
    *out = (AvroShape){avro_typeof(schema), .size = size_of(schema)};
    if (out->kind == AVRO_FIXED)
        TRY(out->size <= MOST_FIXED_BYTES && (s->fixed_bytes += out->size) <= MOST_FIXED_BYTES);
    bool parts_take_bytes = false;
    for (avro_schema_t part; (part = part_of(schema, out->parts.count));) {
        AvroShape *inner = PUSH(s->arena, &out->parts);
        TRY(find_shape(s, part, depth + 1, inner));
        parts_take_bytes |= inner->takes_bytes;
    }
    out->takes_bytes = out->kind == AVRO_RECORD  ? parts_take_bytes
                       : out->kind == AVRO_FIXED ? out->size > 0
                                                 : out->kind != AVRO_NULL;
    return out->kind != AVRO_ARRAY || parts_take_bytes;
}

const AvroShape *avro_shape(Arena *arena, avro_schema_t schema) {
    AvroShape *shape = NEW(arena, AvroShape);
    return find_shape(&(Shaper){.arena = arena}, schema, 0, shape) && shape->takes_bytes ? shape
                                                                                         : NULL;
}

static bool pass_bytes(Str *rest, uint64_t size) {
    TRY(size <= rest->len);
    *rest = str_slice(*rest, size, rest->len);
    return true;
}

static bool pass_sized(Str *rest) {
    int64_t size;
    return avro_take_number(rest, &size) && pass_bytes(rest, (uint64_t)size);
}

// Blocks of items, until one has none. A negative count is followed by the block's size.
static bool pass_items(const AvroShape *shape, Str *rest) {
    for (int64_t count = 1, size; count;) {
        TRY(avro_take_number(rest, &count) && (count >= 0 || avro_take_number(rest, &size)));
        for (int64_t i = count; i; i += count < 0 ? 1 : -1)
            TRY((shape->kind == AVRO_ARRAY || pass_sized(rest)) &&
                avro_pass_value(shape->parts.items, rest));
    }
    return true;
}

bool avro_pass_value(const AvroShape *shape, Str *rest) {
    int64_t number;
    switch (shape->kind) {
    case AVRO_INT32:
    case AVRO_INT64: return avro_take_number(rest, &number);
    case AVRO_STRING:
    case AVRO_BYTES: return pass_sized(rest);
    case AVRO_ARRAY:
    case AVRO_MAP: return pass_items(shape, rest);
    case AVRO_ENUM: return avro_take_number(rest, &number) && (uint64_t)number < shape->size;
    case AVRO_UNION:
        return avro_take_number(rest, &number) && (uint64_t)number < shape->parts.count &&
               avro_pass_value(&shape->parts.items[number], rest);
    default:
        EACH (field, shape->parts) TRY(avro_pass_value(field, rest));
        return pass_bytes(rest, shape->size);
    }
}
