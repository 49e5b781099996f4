#include "base/type.h"

#include <math.h>

const KindFacts kind_facts[TYPE_KINDS] = {
    [TYPE_NULL] = {"null", 4, false},        [TYPE_BOOL] = {"bool", 1, true},
    [TYPE_INT8] = {"sbyte", 1, false},       [TYPE_UINT8] = {"byte", 1, true},
    [TYPE_INT16] = {"short", 2, false},      [TYPE_UINT16] = {"ushort", 2, true},
    [TYPE_INT32] = {"int", 4, false},        [TYPE_UINT32] = {"uint", 4, true},
    [TYPE_INT64] = {"long", 8, false},       [TYPE_UINT64] = {"ulong", 8, true},
    [TYPE_FLOAT] = {"float", 4, false},      [TYPE_DOUBLE] = {"double", 8, false},
    [TYPE_DECIMAL] = {"decimal", 16, false}, [TYPE_CHAR] = {"char", 2, true},
    [TYPE_DATE] = {"date", 4, false},        [TYPE_TIMESTAMP] = {"DateTime", 8, false},
    [TYPE_STRING] = {"string", 16, false},   [TYPE_GUID] = {"Guid", 16, false},
    [TYPE_BINARY] = {"byte[]", 16, false},   [TYPE_TIMESPAN] = {"TimeSpan", 8, false},
    [TYPE_ENUM] = {"enum", 4, false},        [TYPE_PACKED] = {"object", 16, false},
};

// 0001-01-01 and 9999-12-31, in days since 1970.
enum { FIRST_DAY = -719162, LAST_DAY = 2932896 };
static const int64_t DAY_US = 86400000000;

const char *type_name(Type type) { return kind_facts[type.kind].name; }

bool type_same(Type a, Type b) {
    return a.kind == b.kind && a.precision == b.precision && a.scale == b.scale &&
           a.flavor == b.flavor && a.collation == b.collation && a.length == b.length;
}

#define THREE_POWERS(first) (first), (first)*10, (first)*100
#define NINE_POWERS(first) \
    THREE_POWERS(first), THREE_POWERS((first)*1000), THREE_POWERS((first)*1000000)
#define BILLION ((Int128)1000000000)
const Int128 powers_of_ten[39] = {
    NINE_POWERS((Int128)1), NINE_POWERS(BILLION), NINE_POWERS(BILLION *BILLION),
    NINE_POWERS(BILLION *BILLION *BILLION), THREE_POWERS(BILLION *BILLION *BILLION *BILLION)};

Int128 type_max(Type type) {
    if (type.kind == TYPE_DECIMAL) return power_of_ten(type.precision) - 1;
    if (type.kind == TYPE_DATE) return LAST_DAY;
    if (type.kind == TYPE_TIMESTAMP) return (LAST_DAY + 1) * DAY_US - 1;
    return ((Int128)1 << (8 * type_width(type) - !type_is_unsigned(type))) - 1;
}

Int128 type_min(Type type) {
    if (type.kind == TYPE_DECIMAL) return -type_max(type);
    if (type.kind == TYPE_DATE) return FIRST_DAY;
    if (type.kind == TYPE_TIMESTAMP) return FIRST_DAY * DAY_US;
    return type_is_unsigned(type) ? 0 : -type_max(type) - 1;
}

int value_compare(const Value *a, const Value *b) {
    if (a->null || b->null) return a->null - b->null;
    if (type_has_cells(a->type)) return str_compare(a->text, b->text);
    if (!type_is_real(a->type)) return (a->integer > b->integer) - (a->integer < b->integer);
    if (isnan(a->real) || isnan(b->real)) return !!isnan(a->real) - !!isnan(b->real);
    return (a->real > b->real) - (a->real < b->real);
}

bool values_equal(Values a, Values b) {
    if (a.count != b.count) return false;
    for (size_t i = 0; i < a.count; i++) {
        if (value_compare(&a.items[i], &b.items[i])) return false;
    }
    return true;
}

Value value_copy(Arena *arena, Value value) {
    if (!value.null && type_has_cells(value.type)) value.text = str_copy(arena, value.text);
    return value;
}

int columns_find(Columns columns, Str name) {
    for (size_t i = 0; i < columns.count; i++) {
        if (str_equal(columns.items[i].name, name)) return (int)i;
    }
    return -1;
}

int columns_find_fold(Columns columns, Str name) {
    for (size_t i = 0; i < columns.count; i++) {
        if (str_equal_fold(columns.items[i].name, name)) return (int)i;
    }
    return -1;
}
