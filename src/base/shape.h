// Types that are made of other types. Such a type is a TYPE_PACKED with the number of a
// shape, and base/pack.h has the form of its values. Any thread may call these.
// Invariants:
//   1. Equal shapes have one number, so `type_same` compares them, their parts' nullability too.
//   2. A shape lasts as long as the process.
#pragma once

#include "base/type.h"

typedef enum {
    SHAPE_NONE,  // A scalar, or a TYPE_PACKED that only its own kernels understand.
    // Sequences. The one part is the element.
    SHAPE_SQL_ARRAY,
    SHAPE_ARRAY,       // T[]
    SHAPE_LIST,        // List<T>
    SHAPE_SEQUENCE,    // IEnumerable<T>
    SHAPE_SQL_MAP,     // Of pairs, in the order of their keys, which differ and are not null.
    SHAPE_DICTIONARY,  // Of pairs whose keys differ and are not null.
    // Records. Each part is a named field.
    SHAPE_PAIR,  // Key, Value
    SHAPE_TUPLE,
    SHAPE_ANONYMOUS,
    SHAPE_STRUCT,    // Of another engine's table.
    SHAPE_GROUP,     // Key, and a sequence
    SHAPE_FUNCTION,  // No record: the parts are its parameters, then its result.
} ShapeKind;

// It is nullable, unless it is a pair.
Type shape_type(ShapeKind kind, Columns parts);
ShapeKind shape_kind(Type type);
Columns shape_parts(Type type);
static inline Type shape_part(Type type, size_t index) {
    return shape_parts(type).items[index].type;
}

Type sequence_type(ShapeKind kind, Type element);  // An array of bytes is a TYPE_BINARY.
Type pair_type(Type key, Type value);
static inline Type array_type(Type element) { return sequence_type(SHAPE_ARRAY, element); }
static inline Type map_type(Type key, Type value) {
    return sequence_type(SHAPE_SQL_MAP, pair_type(key, value));
}

static inline bool type_is_record(Type type) {
    return shape_kind(type) >= SHAPE_PAIR && shape_kind(type) <= SHAPE_GROUP;
}
static inline bool type_is_sequence(Type type) {
    return type.kind == TYPE_BINARY || (shape_kind(type) && shape_kind(type) < SHAPE_PAIR);
}
static inline Type sequence_element(Type sequence) {
    return sequence.kind == TYPE_BINARY ? TYPE(UINT8) : shape_part(sequence, 0);
}
// SQL.ARRAY, SQL.MAP or a struct: the shapes that a column may have.
static inline bool type_is_complex(Type type) {
    ShapeKind kind = shape_kind(type);
    return kind == SHAPE_SQL_ARRAY || kind == SHAPE_SQL_MAP || kind == SHAPE_STRUCT;
}
// Whether it holds a struct, or a map whose keys are not scalars. No language has such a type.
bool type_is_foreign(Type type);
