// What every object has: GetType and GetHashCode. A Type's value is its ClassId.
#include "convert/parse.h"
#include "usql/members/member.h"

static int32_t type_code(ClassId id) {
    for (const Member *code = type_code_members; code->function.name; code++) {
        if (!strcmp(code->function.name, class_get(id)->name)) return (int32_t)code->constant;
    }
    return (int32_t)type_code_members->constant;
}

// GetType or GetTypeCode of a value, or with the variant 1 of a Type.
static bool get_type(Call *call) {
    bool of_type = call->function->variant,
         wants_code = class_of(call->result.type) == CS_TYPE_CODE;
    EACH_ROW (row, call) {
        ClassId id = of_type ? (ClassId)call_int(call, 0, row) : class_of(call->args[0].type);
        RESULT(call, int32_t)[row] = wants_code ? type_code(id) : (int32_t)id;
    }
    return true;
}

// The variant is 1 for the namespace.
static bool type_part(Call *call) {
    EACH_ROW (row, call) {
        const Class *class = class_get(call_int(call, 0, row));
        call_set_text(call, row,
                      str_from(call->function->variant ? class->namespace : class->name));
    }
    return true;
}

const Member type_members[] = {
    PROPERTY(CS_STRING, "Name", .kernel = type_part, .required = 1),
    PROPERTY(CS_STRING, "Namespace", .kernel = type_part, .variant = 1, .required = 1),
    PROPERTY(CS_STRING, "FullName", .kernel = to_string, .required = 1),
    STATIC(CS_TYPE_CODE, "GetTypeCode", (CS_SELF), .kernel = get_type, .variant = 1, .required = 1),
    {0},
};

// That of the 64-bit .NET Framework, which stops at a NUL.
static uint32_t hash_text(Str text) {
    uint32_t hashes[2] = {5381, 5381};
    for (; text.len >= 2 && text.ptr[0] > 0 && text.ptr[1] > 0;
         text = str_slice(text, 2, text.len)) {
        hashes[0] = 33 * hashes[0] ^ (uint8_t)text.ptr[0];
        hashes[1] = 33 * hashes[1] ^ (uint8_t)text.ptr[1];
    }
    for (size_t place = 0; text.len && text.ptr[0];) {
        uint16_t units[2];
        size_t count = utf16_encode(utf8_take(&text), units);
        for (size_t i = 0; i < count; i++, place ^= 1)
            hashes[place] = 33 * hashes[place] ^ units[i];
    }
    return hashes[0] + hashes[1] * 1566083941;
}

static uint32_t fold(uint64_t bits) { return (uint32_t)(bits ^ bits >> 32); }

static uint32_t hex_at(Str text, size_t start, size_t digits) {
    uint32_t value = 0;
    for (size_t i = start; i < start + digits; i++)
        value = value << 4 | (uint32_t)hex_digit(text.ptr[i]);
    return value;
}

// Of the first three groups, and of the last group's first and last bytes.
static uint32_t hash_guid(Str text) {
    return hex_at(text, 0, 8) ^ (hex_at(text, 9, 4) << 16 | hex_at(text, 14, 4)) ^
           (hex_at(text, 24, 2) << 24 | hex_at(text, 34, 2));
}

// That of the nearest double, less its last four bits.
static uint32_t hash_decimal(Int128 unscaled, int scale) {
    double nearest = (double)((long double)unscaled / (long double)power_of_ten(scale));
    return fold(load_64(&nearest) & ~UINT64_C(15));
}

static inline uint32_t hash_row(const Vector *v, size_t row) {
    switch (v->type.kind) {
    case TYPE_STRING: return hash_text(vector_text(v, row));
    case TYPE_GUID: return hash_guid(vector_text(v, row));
    case TYPE_DECIMAL: return hash_decimal(vector_integer(v, row), v->type.scale);
    case TYPE_PACKED: return fold((uint64_t)moment_utc(moment_from_bytes(vector_text(v, row))));
    // Adding 0 drops a zero's sign.
    case TYPE_FLOAT: return load_32(&(float){((const float *)v->data)[row] + 0.0F});
    case TYPE_DOUBLE: return fold(load_64(&(double){((const double *)v->data)[row] + 0.0}));
    default: break;
    }
    uint64_t bits = (uint64_t)vector_integer(v, row);
    switch (v->type.kind) {
    case TYPE_TIMESTAMP: return fold(10 * (bits - (uint64_t)FIRST_TIMESTAMP_US));
    case TYPE_TIMESPAN: return fold(10 * bits);
    case TYPE_INT8: return (uint32_t)(bits ^ bits << 8);
    case TYPE_INT16:
    case TYPE_CHAR: return (uint32_t)((uint16_t)bits | bits << 16);
    default: return type_width(v->type) > sizeof(uint32_t) ? fold(bits) : (uint32_t)bits;
    }
}

static bool hash_code(Call *call) {
    Vector v = call->args[0];
    EACH_ROW (row, call)
        RESULT(call, uint32_t)[row] = vector_is_null(&v, row) ? 0 : hash_row(&v, row);
    return true;
}

// Object.Equals(a, b), of values that have Equals or are strings.
static const Expr *boxed_equals(const Site *at, Type result, Exprs args) {
    const Expr *a = args.items[0], *b = args.items[1];
    if (expr_is_null_constant(a)) return expr_is_null(at->arena, b);
    if (!expr_is_null_constant(b) && type_is_reference(a->type) && a->type.kind != TYPE_STRING)
        return NULL;
    args.items[0] = expr_retype(at->arena, a, type_nullable(a->type, true));
    return expand_equals(at, result, args);
}

// tarn's values have no addresses, so only a null can be told, or a Type, of which each is unique.
static const Expr *same_reference(const Site *at, Type result, Exprs args) {
    bool has_null = expr_is_null_constant(args.items[0]) || expr_is_null_constant(args.items[1]);
    if (class_of(args.items[0]->type) == CS_TYPE && class_of(args.items[1]->type) == CS_TYPE)
        return expand_equals(at, result, args);
    return has_null ? boxed_equals(at, result, args) : NULL;
}

const Member root_members[] = {
    EXPANDED(STATIC_METHOD, CS_BOOL, "ReferenceEquals", (CS_OBJECT, CS_OBJECT), same_reference),
    EXPANDED(STATIC_METHOD, CS_BOOL, "Equals", (CS_OBJECT, CS_OBJECT), boxed_equals),
    {0},
};

const Member object_members[] = {
    METHOD(CS_STRING, "ToString", (), .kernel = to_string, .required = 1),
    METHOD(CS_TYPE, "GetType", (), .kernel = get_type, .required = 1),
    {0},
};

const Member hashable_members[] = {
    METHOD(CS_INT, "GetHashCode", (), .kernel = hash_code, .required = 1),
    METHOD(CS_TYPE, "GetType", (), .kernel = get_type, .required = 1),
    METHOD(CS_TYPE_CODE, "GetTypeCode", (), .kernel = get_type, .required = 1),
    {0},
};

const Member nullable_object_members[] = {
    METHOD(CS_INT, "GetHashCode", (), .kernel = hash_code, .sees_null = true, .safe = true),
    METHOD(CS_TYPE, "GetType", (), .kernel = get_type, .required = 1),
    {0},
};
