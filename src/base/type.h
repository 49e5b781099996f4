// The types that both languages share, and single values of them.
#pragma once

#include "base/str.h"

// Each kind has DuckDB's layout in a vector.
typedef enum {
    TYPE_NULL,  // A bare null, before it takes another type; int32_t in a vector.
    TYPE_BOOL,
    TYPE_INT8,
    TYPE_UINT8,
    TYPE_INT16,
    TYPE_UINT16,
    TYPE_INT32,
    TYPE_UINT32,
    TYPE_INT64,
    TYPE_UINT64,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,    // Unscaled; 2, 4, 8 or 16 bytes for a precision up to 4, 9, 18 or 38.
    TYPE_CHAR,       // One UTF-16 unit.
    TYPE_DATE,       // int32_t days since 1970.
    TYPE_TIMESTAMP,  // int64_t microseconds since 1970, UTC.
    TYPE_STRING,     // A Cell of valid UTF-8.
    TYPE_GUID,       // A Cell of 36 lower-case characters.
    TYPE_BINARY,     // A Cell.
    // The rest live only inside an expression, but for SQL.ARRAY and SQL.MAP.
    TYPE_TIMESPAN,  // int64_t microseconds.
    TYPE_ENUM,      // int32_t; `flavor` says which enumeration.
    TYPE_PACKED,    // A Cell with a `shape`, or else one that only its own kernels understand.
    TYPE_KINDS
} TypeKind;

typedef struct {
    TypeKind kind;
    bool nullable;
    uint8_t precision, scale;  // Of a decimal.
    uint8_t flavor;            // A language's refinement of the kind; 0 is the plain one.
    uint8_t collation;         // Of a T-SQL string; 0 is the default one.
    union {
        int32_t length;  // Most characters or bytes; 0 is no limit.
        int32_t shape;   // Of a TYPE_PACKED: see base/shape.h.
    };
} Type;

#define TYPE(name) ((Type){.kind = TYPE_##name})
#define NULLABLE(name) ((Type){.kind = TYPE_##name, .nullable = true})
#define DECIMAL(p, s) ((Type){.kind = TYPE_DECIMAL, .precision = (p), .scale = (s)})

static inline Type type_nullable(Type type, bool nullable) {
    type.nullable = nullable;
    return type;
}
static inline bool type_is_integer(Type t) { return t.kind >= TYPE_INT8 && t.kind <= TYPE_UINT64; }
static inline bool type_is_real(Type t) { return t.kind == TYPE_FLOAT || t.kind == TYPE_DOUBLE; }
static inline bool type_is_number(Type t) { return t.kind >= TYPE_INT8 && t.kind <= TYPE_DECIMAL; }
static inline bool type_is_storable(Type t) { return t.kind > TYPE_NULL && t.kind <= TYPE_BINARY; }
static inline bool type_has_cells(Type t) {
    return (t.kind >= TYPE_STRING && t.kind <= TYPE_BINARY) || t.kind == TYPE_PACKED;
}

typedef struct {
    const char *name;
    uint8_t width;
    bool is_unsigned;
} KindFacts;
extern const KindFacts kind_facts[TYPE_KINDS];

static inline bool type_is_unsigned(Type type) { return kind_facts[type.kind].is_unsigned; }
// Bytes for one row in a vector.
static inline size_t type_width(Type type) {
    if (type.kind != TYPE_DECIMAL || type.precision > 18) return kind_facts[type.kind].width;
    return type.precision > 9 ? 8 : type.precision > 4 ? 4 : 2;
}
bool type_same(Type a, Type b);    // But for nullability.
const char *type_name(Type type);  // The kind's name in C#, which the lake stores too.
// The least and greatest value of an integer, decimal (unscaled), char, date or timestamp.
Int128 type_min(Type type);
Int128 type_max(Type type);

extern const Int128 powers_of_ten[39];
static inline Int128 power_of_ten(int exponent) {
    assert((size_t)exponent < COUNT_OF(powers_of_ten));
    return powers_of_ten[exponent];
}

// IDENTITY(seed, step). The step is 0 if the column has none.
typedef struct {
    int64_t seed, step;
} Identity;

typedef struct ColumnStorage ColumnStorage;

typedef struct {
    Str name;
    Type type;
    // Only a table's columns have the rest.
    Str default_text, default_name;  // A T-SQL expression, and its constraint's name; or empty.
    Identity identity;
    bool upper_case;               // Files get its GUIDs in upper case.
    const ColumnStorage *storage;  // See base/storage.h.
} Column;
typedef LIST(Column) Columns;

// The place of the first with this name, or -1. The second ignores case.
int columns_find(Columns columns, Str name);
int columns_find_fold(Columns columns, Str name);

typedef struct {
    Type type;
    bool null;
    union {
        Int128 integer;  // All kinds but the reals and those with cells.
        double real;
        Str text;
    };
} Value;
typedef LIST(Value) Values;

static inline Value value_null(Type t) {
    return (Value){.type = type_nullable(t, true), .null = true};
}
static inline Value value_integer(Type t, Int128 n) { return (Value){.type = t, .integer = n}; }
static inline Value value_real(Type t, double real) { return (Value){.type = t, .real = real}; }
static inline Value value_text(Type t, Str text) { return (Value){.type = t, .text = text}; }

// Orders two values of one type as a sort does: text by bytes, NaN above numbers, null last.
int value_compare(const Value *a, const Value *b);
bool values_equal(Values a, Values b);
Value value_copy(Arena *arena, Value value);
