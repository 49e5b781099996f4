// T-SQL's types, as flavors of the kinds that store them. Tables keep these numbers, so none ever
// changes. The plain string is nvarchar, the plain binary varbinary, and the plain timestamp
// datetime2(7).
#pragma once

#include "base/type.h"

enum {
    FLAVOR_FIXED = 1,   // A bit of a string's or binary's flavor: it is padded to its length.
    FLAVOR_NARROW = 2,  // A bit of a string's flavor: char or varchar.
    FLAVOR_DATETIME = 4,
    FLAVOR_DATETIME2_0 = 8,  // Plus the digits of the fraction, up to 6.
    FLAVOR_SMALLDATETIME = 16,
    FLAVOR_NUMERIC = 20,  // A decimal by its other name.
    FLAVOR_MONEY = 24,    // A decimal(19,4), or for smallmoney a decimal(10,4).
    FLAVOR_TIME_0 = 32,   // TYPE_INT64 microseconds since midnight. Plus the digits.
    // datetimeoffset, a TYPE_STRING as convert/tsql_time.h spells it. Plus one step for each digit,
    // which leaves a string's two bits clear.
    FLAVOR_OFFSET_0 = 64,
    FLAVOR_OFFSET_STEP = 4,
};
enum { MOST_PRECISION = 38, MOST_BYTES = 8000, MOST_FRACTION_DIGITS = 7 };

#define DATETIME ((Type){.kind = TYPE_TIMESTAMP, .flavor = FLAVOR_DATETIME})
#define SMALLDATETIME ((Type){.kind = TYPE_TIMESTAMP, .flavor = FLAVOR_SMALLDATETIME})
#define MONEY ((Type){.kind = TYPE_DECIMAL, .precision = 19, .scale = 4, .flavor = FLAVOR_MONEY})
#define SMALLMONEY \
    ((Type){.kind = TYPE_DECIMAL, .precision = 10, .scale = 4, .flavor = FLAVOR_MONEY})

static inline Type tsql_datetime2(int digits) {
    return (Type){TYPE_TIMESTAMP,
                  .flavor = digits < MOST_FRACTION_DIGITS ? FLAVOR_DATETIME2_0 + digits : 0};
}
static inline Type tsql_time(int digits) {
    return (Type){TYPE_INT64, .flavor = FLAVOR_TIME_0 + digits};
}
static inline Type tsql_datetimeoffset(int digits) {
    return (Type){TYPE_STRING, .flavor = FLAVOR_OFFSET_0 + FLAVOR_OFFSET_STEP * digits};
}

static inline bool tsql_is_time(Type t) { return t.kind == TYPE_INT64 && t.flavor; }
static inline bool tsql_is_offset(Type t) {
    return t.kind == TYPE_STRING && t.flavor >= FLAVOR_OFFSET_0;
}
// datetime or smalldatetime, which are also numbers of days.
static inline bool tsql_is_datetime(Type t) {
    return t.kind == TYPE_TIMESTAMP &&
           (t.flavor == FLAVOR_DATETIME || t.flavor == FLAVOR_SMALLDATETIME);
}
static inline bool tsql_is_dated(Type t) {
    return t.kind == TYPE_DATE || t.kind == TYPE_TIMESTAMP || tsql_is_offset(t);
}
static inline bool tsql_is_temporal(Type t) { return tsql_is_dated(t) || tsql_is_time(t); }

static inline bool tsql_is_text(Type t) { return t.kind == TYPE_STRING && !tsql_is_offset(t); }
static inline bool tsql_is_unicode(Type t) {
    return tsql_is_text(t) && !(t.flavor & FLAVOR_NARROW);
}
// Text or binary.
static inline bool tsql_has_length(Type t) { return tsql_is_text(t) || t.kind == TYPE_BINARY; }
static inline bool tsql_is_padded(Type t) { return tsql_has_length(t) && t.flavor & FLAVOR_FIXED; }

static inline bool tsql_is_money(Type t) {
    return t.kind == TYPE_DECIMAL && t.flavor == FLAVOR_MONEY;
}
static inline bool tsql_is_whole(Type t) {
    return t.kind == TYPE_BOOL || (type_is_integer(t) && !tsql_is_time(t));
}
static inline bool tsql_is_exact(Type t) { return tsql_is_whole(t) || t.kind == TYPE_DECIMAL; }
static inline bool tsql_is_numeric(Type t) { return tsql_is_exact(t) || type_is_real(t); }

// Of a type that is temporal.
static inline int tsql_fraction_digits(Type t) {
    if (tsql_is_offset(t)) return (t.flavor - FLAVOR_OFFSET_0) / FLAVOR_OFFSET_STEP;
    if (tsql_is_time(t)) return t.flavor - FLAVOR_TIME_0;
    if (t.kind == TYPE_DATE || t.flavor == FLAVOR_SMALLDATETIME) return 0;
    if (t.flavor == FLAVOR_DATETIME) return 3;
    return t.flavor ? t.flavor - FLAVOR_DATETIME2_0 : MOST_FRACTION_DIGITS;
}

// The range of an exact number, unscaled. Money has that of a bigint or an int.
static inline Int128 tsql_most(Type t) {
    if (tsql_is_money(t)) return t.precision == MONEY.precision ? INT64_MAX : INT32_MAX;
    return t.kind == TYPE_BOOL ? 1 : type_max(t);
}
static inline Int128 tsql_least(Type t) {
    return tsql_is_money(t) ? -tsql_most(t) - 1 : type_min(t);
}
