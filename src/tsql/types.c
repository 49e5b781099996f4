#include "tsql/types.h"

int32_t tsql_most_length(Type type) { return tsql_is_unicode(type) ? MOST_BYTES / 2 : MOST_BYTES; }

Type tsql_string_type(bool unicode, int64_t length) {
    Type type = {.kind = TYPE_STRING, .flavor = unicode ? 0 : FLAVOR_NARROW};
    if (length <= tsql_most_length(type)) type.length = (int32_t)length;
    return type;
}

Type tsql_datetime2(int fraction_digits) {
    Type type = TYPE(TIMESTAMP);
    if (fraction_digits < MOST_FRACTION_DIGITS) type.flavor = FLAVOR_DATETIME2_0 + fraction_digits;
    return type;
}

int tsql_fraction_digits(Type timestamp) {
    if (tsql_is_datetime(timestamp)) return 3;
    return timestamp.flavor ? timestamp.flavor - FLAVOR_DATETIME2_0 : MOST_FRACTION_DIGITS;
}

int tsql_digit_count(Int128 n) {
    int count = 1;
    while (n /= 10) count++;
    return count;
}

Type tsql_as_decimal(Type exact) {
    if (exact.kind == TYPE_DECIMAL) return exact;
    int digits = exact.kind == TYPE_BOOL ? 1 : tsql_digit_count(type_max(exact));
    return type_nullable(DECIMAL(digits, 0), exact.nullable);
}

Type tsql_native_type(Type type) {
    static const Type wider[TYPE_KINDS] = {
        [TYPE_INT8] = {.kind = TYPE_INT16},
        [TYPE_UINT16] = {.kind = TYPE_INT32},
        [TYPE_UINT32] = {.kind = TYPE_INT64},
        [TYPE_UINT64] = {.kind = TYPE_DECIMAL, .precision = 20},
        [TYPE_CHAR] = {.kind = TYPE_INT32},
    };
    return wider[type.kind].kind ? type_nullable(wider[type.kind], type.nullable) : type;
}

static int precedence(Type type) {
    static const TypeKind rising[] = {
        TYPE_NULL,  TYPE_BINARY, TYPE_STRING,  TYPE_GUID,  TYPE_BOOL,   TYPE_UINT8, TYPE_INT16,
        TYPE_INT32, TYPE_INT64,  TYPE_DECIMAL, TYPE_FLOAT, TYPE_DOUBLE, TYPE_DATE,  TYPE_TIMESTAMP};
    int rank = 0;
    while (rank < (int)COUNT_OF(rising) && rising[rank] != type.kind) rank++;
    return rank;
}

// Past 38 digits, the fraction gives way.
static Type wider_decimal(Type a, Type b) {
    int whole = MAX(a.precision - a.scale, b.precision - b.scale);
    int scale = MIN(MAX(a.scale, b.scale), MOST_PRECISION - whole);
    return DECIMAL(whole + scale, scale);
}

static Type longer(Type a, Type b) {
    Type type = {.kind = a.kind, .flavor = a.flavor & b.flavor};
    if (a.length && b.length) type.length = MIN(MAX(a.length, b.length), tsql_most_length(type));
    return type;
}

Type tsql_higher_type(Type a, Type b) {
    bool nullable = a.nullable || b.nullable;
    if (type_same(a, b)) return type_nullable(a, nullable);
    a = tsql_native_type(a);
    b = tsql_native_type(b);
    Type high = precedence(a) >= precedence(b) ? a : b;
    if (high.kind == TYPE_DECIMAL && tsql_is_exact(a) && tsql_is_exact(b)) {
        high = wider_decimal(tsql_as_decimal(a), tsql_as_decimal(b));
    } else if (a.kind == b.kind && a.kind == TYPE_TIMESTAMP) {
        high = tsql_datetime2(MAX(tsql_fraction_digits(a), tsql_fraction_digits(b)));
    } else if (a.kind == b.kind && type_has_cells(a)) {
        high = longer(a, b);
    }
    return type_nullable(high, nullable);
}

static Str sized_name(Arena *arena, Type type) {
    const char *national = tsql_is_unicode(type) ? "n" : "";
    const char *varying = type.flavor & FLAVOR_FIXED ? "" : "var";
    const char *stem = type.kind == TYPE_STRING ? "char" : "binary";
    Str length = type.length ? str_format(arena, "%d", type.length) : STR("max");
    return str_format(arena, "%s%s%s(%.*s)", national, varying, stem, STR_ARG(length));
}

Str tsql_type_name(Arena *arena, Type type) {
    static const char *const names[TYPE_KINDS] = {
        [TYPE_NULL] = "NULL",      [TYPE_BOOL] = "bit",     [TYPE_UINT8] = "tinyint",
        [TYPE_INT16] = "smallint", [TYPE_INT32] = "int",    [TYPE_INT64] = "bigint",
        [TYPE_FLOAT] = "real",     [TYPE_DOUBLE] = "float", [TYPE_GUID] = "uniqueidentifier",
    };
    type = tsql_native_type(type);
    switch (type.kind) {
    case TYPE_DECIMAL: return str_format(arena, "decimal(%d,%d)", type.precision, type.scale);
    case TYPE_STRING:
    case TYPE_BINARY: return sized_name(arena, type);
    case TYPE_TIMESTAMP:
        if (tsql_is_datetime(type)) return STR("datetime");
        return str_format(arena, "datetime2(%d)", tsql_fraction_digits(type));
    default: return str_from(names[type.kind] ?: type_name(type));
    }
}
