#include "delta/types.h"

#include "base/flavor.h"
#include "convert/parse.h"

static const struct {
    const char *name;
    TypeKind kind;
    StoredForm form;
} primitives[] = {
    {"boolean", TYPE_BOOL, FORM_PLAIN},        {"byte", TYPE_INT8, FORM_PLAIN},
    {"short", TYPE_INT16, FORM_PLAIN},         {"integer", TYPE_INT32, FORM_PLAIN},
    {"long", TYPE_INT64, FORM_PLAIN},          {"float", TYPE_FLOAT, FORM_PLAIN},
    {"double", TYPE_DOUBLE, FORM_PLAIN},       {"date", TYPE_DATE, FORM_PLAIN},
    {"string", TYPE_STRING, FORM_PLAIN},       {"binary", TYPE_BINARY, FORM_PLAIN},
    {"timestamp", TYPE_TIMESTAMP, FORM_PLAIN}, {"timestamp_ntz", TYPE_TIMESTAMP, FORM_UNZONED},
    {"void", TYPE_INT32, FORM_VOID},           {"variant", TYPE_STRING, FORM_VARIANT},
};

// call = word "(" arguments ")"
static bool parse_call(Str call, const char *word, Str *arguments) {
    size_t length = strlen(word);
    TRY(str_starts_with(call, str_from(word)) && call.len >= length + 2);
    *arguments = str_slice(call, length + 1, call.len - 1);
    return call.ptr[length] == '(' && call.ptr[call.len - 1] == ')';
}

// decimal = "decimal(" precision "," scale ")"
static bool parse_decimal_type(Str name, Type *out) {
    Str both;
    TRY(parse_call(name, "decimal", &both));
    const char *comma = memchr(both.ptr, ',', both.len);
    TRY(comma);
    size_t middle = comma - both.ptr;
    Int128 precision, scale;
    TRY(parse_integer(str_slice(both, 0, middle), TYPE(UINT8), &precision) == PARSE_OK);
    TRY(parse_integer(str_slice(both, middle + 1, both.len), TYPE(UINT8), &scale) == PARSE_OK);
    *out = DECIMAL(precision, scale);
    return precision >= 1 && precision <= MOST_PRECISION && scale <= precision;
}

bool delta_parse_type(Str name, Type *out, StoredForm *form) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        *out = (Type){.kind = primitives[i].kind};
        *form = primitives[i].form;
        if (str_is(name, primitives[i].name)) return true;
    }
    *form = FORM_PLAIN;
    return parse_decimal_type(name, out);
}

json_t *delta_type_json(Type stored, StoredForm form) {
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (primitives[i].form == form && (form || primitives[i].kind == stored.kind))
            return json_string(primitives[i].name);
    }
    assert(stored.kind == TYPE_DECIMAL);
    return json_sprintf("decimal(%d,%d)", stored.precision, stored.scale);
}

bool delta_parse_bounded_text(Str name, Type *type) {
    Str digits;
    Int128 length;
    bool is_fixed = parse_call(name, "char", &digits);
    TRY(is_fixed || parse_call(name, "varchar", &digits));
    TRY(parse_integer(digits, TYPE(INT32), &length) == PARSE_OK);
    TRY(length >= 1 && length <= MOST_BYTES / 2);
    type->flavor = is_fixed ? FLAVOR_FIXED : 0;
    type->length = (int32_t)length;
    return true;
}

Type delta_stored_type(Type declared) {
    Type stored = {.kind = declared.kind};
    switch (declared.kind) {
    case TYPE_UINT8: stored.kind = TYPE_INT16; break;
    case TYPE_UINT16:
    case TYPE_CHAR: stored.kind = TYPE_INT32; break;
    case TYPE_UINT32: stored.kind = TYPE_INT64; break;
    case TYPE_UINT64: stored = DECIMAL(20, 0); break;
    case TYPE_DECIMAL: stored = DECIMAL(declared.precision, declared.scale); break;
    case TYPE_PACKED: stored = declared; break;  // It stays packed until it is encoded.
    case TYPE_GUID: stored.kind = TYPE_STRING; break;
    default: break;
    }
    return type_nullable(stored, declared.nullable);
}

bool delta_stored_alike(Type a, Type b) {
    return type_same(delta_stored_type(a), delta_stored_type(b));
}

bool delta_type_extends(Type wider, Type type) {
    bool is_longer =
        type.kind != TYPE_PACKED && type.length && (!wider.length || wider.length > type.length);
    if (is_longer && !tsql_is_padded(type)) type.length = wider.length;
    return type_same(wider, type) && wider.nullable == type.nullable;
}
