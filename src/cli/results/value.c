#include "cli/results/value.h"

#include "convert/format.h"
#include "convert/tsql_time.h"
#include "convert/unicode.h"
#include "tsql/nested.h"

static char *format_fixed_size(char *out, const Value *value, char time_separator) {
    if (tsql_is_temporal(value->type)) return tsql_format_time(out, value, time_separator);
    switch (value->type.kind) {
    case TYPE_BOOL: return stpcpy(out, value->integer ? "true" : "false");
    case TYPE_FLOAT:
    case TYPE_DOUBLE: return format_real_shortest(out, value->real, value->type.kind);
    case TYPE_DECIMAL: return format_decimal(out, value->integer, value->type.scale, false);
    default: return format_integer(out, value->integer);
    }
}

void result_add_value(Builder *out, const Vector *vector, size_t row, char time_separator) {
    Value value = vector_get(vector, row);
    if (value.type.kind == TYPE_BINARY) {
        builder_add(out, STR("0x"));
        char *start = builder_reserve(out, 2 * value.text.len);
        out->len += format_hex(start, value.text) - start;
    } else if (value.type.kind == TYPE_GUID) {
        builder_map_case(out, value.text, CASE_UPPER);
    } else if (value.type.kind == TYPE_PACKED) {
        nested_add_json(out, value.text, value.type);
    } else if (type_has_cells(value.type) && !tsql_is_offset(value.type)) {
        builder_add(out, value.text);
    } else {
        char *start = builder_reserve(out, FORMAT_BYTES);
        out->len += format_fixed_size(start, &value, time_separator) - start;
    }
}
