// T-SQL's types: their names, their precedence, and what the catalog views say of them.
#pragma once

#include "base/flavor.h"

enum {
    SYSNAME_LENGTH = 128,
    FLAVOR_TIME_7 = FLAVOR_TIME_0 + MOST_FRACTION_DIGITS,
    FLAVOR_OFFSET_7 = FLAVOR_OFFSET_0 + MOST_FRACTION_DIGITS * FLAVOR_OFFSET_STEP,
};

typedef struct {
    const char *name;
    int id;     // system_type_id
    Type type;  // With no sizes given; a string or binary is `max`.
} SystemType;
// In rising precedence. Ends with an empty row.
extern const SystemType tsql_system_types[];

// As sys.columns has them. `max_length` is in bytes, and -1 for `max`.
typedef struct {
    const char *name;
    int id, max_length, precision, scale;
} TypeFacts;
TypeFacts tsql_type_facts(Type type);

// The longest that a string or binary of this flavor can be without being `max`.
int32_t tsql_most_length(Type type);
// A varchar or nvarchar; `max` if the length is 0 or beyond the longest.
Type tsql_string_type(bool unicode, int64_t length);
// `type` is a time, a datetime2 or a datetimeoffset.
Type tsql_with_fraction_digits(Type type, int digits);
// The decimal that an exact number counts as beside another.
Type tsql_as_decimal(Type exact);
int tsql_digit_count(Int128 n);

// The next wider type for one that only U-SQL has, and otherwise `type`.
Type tsql_native_type(Type type);
// The type that both convert to, whether or not they can.
Type tsql_higher_type(Type a, Type b);
Str tsql_type_name(Arena *arena, Type type);
