// Arrays, which live only inside an expression, and byte[], which has the same layout.
#include "usql/classes.h"
#include "usql/kernels.h"

#define NULL_LENGTH UINT32_MAX

Type array_type(Type element) {
    if (element.kind == TYPE_UINT8) return NULLABLE(BINARY);
    return (Type){.kind = TYPE_PACKED, .flavor = element.kind, .nullable = true};
}

Type array_element(Type array) {
    return class_type(array.kind == TYPE_BINARY ? CS_BYTE : array.flavor);
}

static void add_length(Builder *array, uint32_t length) {
    builder_add(array, (Str){(const char *)&length, sizeof length});
}

void array_add_text(Builder *array, Str text) {
    add_length(array, (uint32_t)text.len);
    builder_add(array, text);
}

static Str take_bytes(Str *array, size_t size) {
    Str taken = str_slice(*array, 0, size);
    *array = str_slice(*array, size, array->len);
    return taken;
}

Value array_take(Str *array, Type element) {
    if (type_has_cells(element)) {
        uint32_t length;
        memcpy(&length, take_bytes(array, sizeof length).ptr, sizeof length);
        return length == NULL_LENGTH ? value_null(element)
                                     : value_text(element, take_bytes(array, length));
    }
    _Alignas(Int128) char aligned[sizeof(Int128)];
    Str bytes = take_bytes(array, type_width(element));
    return vector_get(&(Vector){.type = element, .data = memcpy(aligned, bytes.ptr, bytes.len)}, 0);
}

bool chars_contain(Str chars, int32_t unit) {
    for (size_t i = 0; i < chars.len; i += sizeof(uint16_t)) {
        uint16_t candidate;
        memcpy(&candidate, chars.ptr + i, sizeof candidate);
        if (candidate == unit) return true;
    }
    return false;
}

static bool pack(Call *call) {
    Builder array = {.arena = call->arena};
    EACH_ROW (row, call) {
        for (const Vector *item = call->args; item < call->args + call->arg_count; item++) {
            size_t width = type_width(item->type);
            if (vector_is_null(item, row)) {
                add_length(&array, NULL_LENGTH);
            } else if (type_has_cells(item->type)) {
                array_add_text(&array, vector_text(item, row));
            } else {
                builder_add(&array, (Str){(const char *)item->data + row * width, width});
            }
        }
        call_take_text(call, row, &array);
    }
    return true;
}

bool type_array(const Site *at, Type element, Exprs items, const Expr **out) {
    static const Function function = {"new[]", .kernel = pack, .sees_null = true, .safe = true};
    if (!type_is_storable(element) || (element.nullable && !type_is_reference(element))) {
        return REFUSE(at, E_UNSUPPORTED, "arrays of %s are not supported yet",
                      csharp_name(at->arena, element));
    }
    EACH (item, items) TRY(convert_implicitly(at, *item, element, item));
    *out = site_call(at, &function, array_type(element), items);
    return true;
}

static int32_t array_length(Str array, Type element) {
    int32_t length = 0;
    if (!type_has_cells(element)) return (int32_t)(array.len / type_width(element));
    for (; array.len; length++) array_take(&array, element);
    return length;
}

static bool length(Call *call) {
    Type element = array_element(call->args[0].type);
    EACH_ROW (row, call)
        RESULT(call, int32_t)[row] = array_length(call_text(call, 0, row), element);
    return true;
}

static bool element_at(Call *call) {
    Type element = call->result.type;
    EACH_ROW (row, call) {
        Str array = call_text(call, 0, row);
        int32_t index = call_int(call, 1, row);
        for (int32_t i = 0; i < index && array.len; i++) array_take(&array, element);
        if (index < 0 || !array.len) {
            return THROW(call, E_BAD_ARGUMENT,
                         "the index %d is out of range for an array of length %d", index,
                         array_length(call_text(call, 0, row), element));
        }
        Value value = array_take(&array, element);
        call_set_value(call, row, &value);
    }
    return true;
}

const Member array_members[] = {
    PROPERTY(CS_INT, "Length", .kernel = length, .required = 1),
    METHOD(CS_ELEMENT, INDEXER, (CS_INT), .kernel = element_at, .required = 1),
    {0},
};
