// T-SQL's types: their names, their precedence, and how they map onto tarn's.
#pragma once

#include "base/type.h"

// Flavors, which tables store. The plain string is nvarchar, the plain binary varbinary, and the
// plain timestamp datetime2(7).
enum {
    FLAVOR_FIXED = 1,   // A bit of a string's or binary's flavor: it is padded to its length.
    FLAVOR_NARROW = 2,  // A bit of a string's flavor: char or varchar.
    FLAVOR_DATETIME = 4,
    FLAVOR_DATETIME2_0 = 8,  // Up to FLAVOR_DATETIME2_0 + 6, by the digits of the fraction.
};
enum { MOST_PRECISION = 38, MOST_BYTES = 8000, MOST_FRACTION_DIGITS = 7 };

#define DATETIME ((Type){.kind = TYPE_TIMESTAMP, .flavor = FLAVOR_DATETIME})

static inline bool tsql_is_datetime(Type t) { return t.flavor == FLAVOR_DATETIME; }
static inline bool tsql_is_temporal(Type t) {
    return t.kind == TYPE_DATE || t.kind == TYPE_TIMESTAMP;
}
static inline bool tsql_is_unicode(Type t) {
    return t.kind == TYPE_STRING && !(t.flavor & FLAVOR_NARROW);
}
static inline bool tsql_is_whole(Type t) { return t.kind == TYPE_BOOL || type_is_integer(t); }
static inline bool tsql_is_exact(Type t) { return tsql_is_whole(t) || t.kind == TYPE_DECIMAL; }
static inline bool tsql_is_numeric(Type t) { return tsql_is_exact(t) || type_is_real(t); }

// The longest that a string or binary of this flavor can be without being `max`.
int32_t tsql_most_length(Type type);
// A varchar or nvarchar; `max` if the length is 0 or beyond the longest.
Type tsql_string_type(bool unicode, int64_t length);
Type tsql_datetime2(int fraction_digits);
int tsql_fraction_digits(Type timestamp);
// The decimal that an exact number counts as beside another.
Type tsql_as_decimal(Type exact);
int tsql_digit_count(Int128 n);

// The next wider type for one that only U-SQL has, and otherwise `type`.
Type tsql_native_type(Type type);
// The type that both convert to, whether or not they can.
Type tsql_higher_type(Type a, Type b);
Str tsql_type_name(Arena *arena, Type type);
