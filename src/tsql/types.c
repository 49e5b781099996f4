#include "tsql/types.h"

const SystemType tsql_system_types[] = {
    {"binary", 173, {TYPE_BINARY, .flavor = FLAVOR_FIXED}},
    {"varbinary", 165, {.kind = TYPE_BINARY}},
    {"char", 175, {TYPE_STRING, .flavor = FLAVOR_NARROW | FLAVOR_FIXED}},
    {"varchar", 167, {TYPE_STRING, .flavor = FLAVOR_NARROW}},
    {"nchar", 239, {TYPE_STRING, .flavor = FLAVOR_FIXED}},
    {"nvarchar", 231, {.kind = TYPE_STRING}},
    {"uniqueidentifier", 36, {.kind = TYPE_GUID}},
    {"bit", 104, {.kind = TYPE_BOOL}},
    {"tinyint", 48, {.kind = TYPE_UINT8}},
    {"smallint", 52, {.kind = TYPE_INT16}},
    {"int", 56, {.kind = TYPE_INT32}},
    {"bigint", 127, {.kind = TYPE_INT64}},
    {"smallmoney", 122, {TYPE_DECIMAL, .precision = 10, .scale = 4, .flavor = FLAVOR_MONEY}},
    {"money", 60, {TYPE_DECIMAL, .precision = 19, .scale = 4, .flavor = FLAVOR_MONEY}},
    {"decimal", 106, {TYPE_DECIMAL, .precision = 18}},
    {"numeric", 108, {TYPE_DECIMAL, .precision = 18, .flavor = FLAVOR_NUMERIC}},
    {"real", 59, {.kind = TYPE_FLOAT}},
    {"float", 62, {.kind = TYPE_DOUBLE}},
    {"time", 41, {TYPE_INT64, .flavor = FLAVOR_TIME_7}},
    {"date", 40, {.kind = TYPE_DATE}},
    {"smalldatetime", 58, {TYPE_TIMESTAMP, .flavor = FLAVOR_SMALLDATETIME}},
    {"datetime", 61, {TYPE_TIMESTAMP, .flavor = FLAVOR_DATETIME}},
    {"datetime2", 42, {.kind = TYPE_TIMESTAMP}},
    {"datetimeoffset", 43, {TYPE_STRING, .flavor = FLAVOR_OFFSET_7}},
    {.name = NULL},
};

static bool has_fraction_digits(Type type) {
    return tsql_is_temporal(type) && type.kind != TYPE_DATE && !tsql_is_datetime(type);
}

Type tsql_with_fraction_digits(Type type, int digits) {
    if (tsql_is_time(type)) return tsql_time(digits);
    return tsql_is_offset(type) ? tsql_datetimeoffset(digits) : tsql_datetime2(digits);
}

// A bare null has none.
static const SystemType *system_type(Type type) {
    if (has_fraction_digits(type)) type = tsql_with_fraction_digits(type, MOST_FRACTION_DIGITS);
    for (const SystemType *row = tsql_system_types; row->name; row++) {
        if (row->type.kind == type.kind && row->type.flavor == type.flavor &&
            (!tsql_is_money(type) || row->type.precision == type.precision)) {
            return row;
        }
    }
    return NULL;
}

int32_t tsql_most_length(Type type) { return tsql_is_unicode(type) ? MOST_BYTES / 2 : MOST_BYTES; }

Type tsql_string_type(bool unicode, int64_t length) {
    Type type = {.kind = TYPE_STRING, .flavor = unicode ? 0 : FLAVOR_NARROW};
    if (length <= tsql_most_length(type)) type.length = (int32_t)length;
    return type;
}

int tsql_digit_count(Int128 n) {
    int count = 1;
    while (n /= 10) count++;
    return count;
}

Type tsql_as_decimal(Type exact) {
    if (exact.kind == TYPE_DECIMAL) return exact;
    static const uint8_t by_width[] = {[1] = 3, [2] = 5, [4] = 10, [8] = 19, [16] = MOST_PRECISION};
    int digits =
        exact.kind == TYPE_BOOL ? 1 : by_width[type_width(exact)] + (exact.kind == TYPE_UINT64);
    return type_nullable(DECIMAL(digits, 0), exact.nullable);
}

Type tsql_native_type(Type type) {
    static const Type wider[TYPE_KINDS] = {
        [TYPE_INT8] = {.kind = TYPE_INT16},
        [TYPE_UINT16] = {.kind = TYPE_INT32},
        [TYPE_UINT32] = {.kind = TYPE_INT64},
        [TYPE_UINT64] = {.kind = TYPE_DECIMAL, .precision = 20},
        [TYPE_CHAR] = {.kind = TYPE_INT32},
        [TYPE_PACKED] = {.kind = TYPE_STRING},
    };
    return wider[type.kind].kind ? type_nullable(wider[type.kind], type.nullable) : type;
}

static ptrdiff_t precedence(Type type) {
    const SystemType *row = system_type(type);
    return row ? row - tsql_system_types : -1;
}

// Past 38 digits, the fraction gives way.
static Type wider_decimal(Type a, Type b) {
    int whole = MAX(a.precision - a.scale, b.precision - b.scale);
    int scale = MIN(MAX(a.scale, b.scale), MOST_PRECISION - whole);
    return DECIMAL(whole + scale, scale);
}

static Type longer(Type a, Type b) {
    Type type = {a.kind, .flavor = a.flavor & b.flavor, .collation = a.collation ?: b.collation};
    if (a.length && b.length) type.length = MIN(MAX(a.length, b.length), tsql_most_length(type));
    return type;
}

Type tsql_higher_type(Type a, Type b) {
    bool nullable = a.nullable || b.nullable;
    if (type_same(a, b)) return type_nullable(a, nullable);
    a = tsql_native_type(a);
    b = tsql_native_type(b);
    bool a_wins = precedence(a) >= precedence(b);
    Type high = a_wins ? a : b, low = a_wins ? b : a;
    if (high.kind == TYPE_DECIMAL && !tsql_is_money(high) && tsql_is_exact(low)) {
        uint8_t flavor = high.flavor;
        high = wider_decimal(high, tsql_as_decimal(low));
        high.flavor = flavor;
    } else if (has_fraction_digits(high) && tsql_is_temporal(low)) {
        high =
            tsql_with_fraction_digits(high, MAX(tsql_fraction_digits(a), tsql_fraction_digits(b)));
    } else if (a.kind == b.kind && tsql_has_length(high)) {
        high = longer(a, b);
    }
    return type_nullable(high, nullable);
}

// The precision is the length of the value's text.
static void describe_time(Type type, TypeFacts *facts) {
    int digits = facts->scale = tsql_fraction_digits(type);
    if (tsql_is_datetime(type)) {
        facts->max_length = digits ? 8 : 4;
        facts->precision = digits ? 23 : 16;
        return;
    }
    bool has_date = !tsql_is_time(type), has_time = type.kind != TYPE_DATE;
    facts->max_length =
        3 * has_date + has_time * (3 + (digits > 2) + (digits > 4)) + 2 * tsql_is_offset(type);
    facts->precision = 10 * has_date + has_time * (8 + has_date + digits + (digits > 0)) +
                       7 * tsql_is_offset(type);
}

TypeFacts tsql_type_facts(Type type) {
    type = tsql_native_type(type);
    if (!system_type(type)) type = TYPE(INT32);
    const SystemType *row = system_type(type);
    TypeFacts facts = {row->name, row->id, (int)type_width(type), 0, type.scale};
    if (tsql_is_temporal(type)) {
        describe_time(type, &facts);
    } else if (tsql_has_length(type)) {
        facts.max_length = type.length ? type.length * (1 + tsql_is_unicode(type)) : -1;
    } else if (type_is_real(type)) {
        facts.precision = type.kind == TYPE_FLOAT ? 24 : 53;
    } else if (tsql_is_exact(type)) {
        int digits = facts.precision = tsql_as_decimal(type).precision;
        if (type.kind == TYPE_DECIMAL) {
            facts.max_length = tsql_is_money(type)
                                   ? 4 + 4 * (digits == MONEY.precision)
                                   : 5 + 4 * ((digits > 9) + (digits > 19) + (digits > 28));
        }
    }
    return facts;
}

Str tsql_type_name(Arena *arena, Type type) {
    if (type.kind == TYPE_NULL) return STR("NULL");
    type = tsql_native_type(type);
    const char *name = tsql_type_facts(type).name;
    if (type.kind == TYPE_DECIMAL && !tsql_is_money(type)) {
        return str_format(arena, "%s(%d,%d)", name, type.precision, type.scale);
    }
    if (has_fraction_digits(type))
        return str_format(arena, "%s(%d)", name, tsql_fraction_digits(type));
    if (!tsql_has_length(type)) return str_from(name);
    return type.length ? str_format(arena, "%s(%d)", name, type.length)
                       : str_format(arena, "%s(max)", name);
}
