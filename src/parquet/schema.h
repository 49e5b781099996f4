// A Parquet file's tree of fields, and how tarn's types are stored in it.
#pragma once

#include "base/storage.h"
#include "parquet/codec.h"

// These two have the format's numbers.
typedef enum { REQUIRED, OPTIONAL, REPEATED } Repetition;
typedef enum {
    PHYSICAL_BOOLEAN = 0,
    PHYSICAL_INT32 = 1,
    PHYSICAL_INT64 = 2,
    PHYSICAL_INT96 = 3,  // Only in the files of others.
    PHYSICAL_FLOAT = 4,
    PHYSICAL_DOUBLE = 5,
    PHYSICAL_BYTES = 6,
    PHYSICAL_FIXED_BYTES = 7,  // Always a decimal of 16 bytes, big-endian.
} Physical;

typedef enum { NESTING_NONE, NESTING_STRUCT, NESTING_MAP, NESTING_LIST } Nesting;

typedef struct SchemaNode SchemaNode;
struct SchemaNode {
    Str name;
    Repetition repetition;
    Nesting nesting;
    Type type;           // Of a leaf: a type that Delta has. Of any other column: the packed one.
    SchemaNode *parent;  // Null at the top.
    const ColumnStorage *storage;  // May be null. It has the last word on the name.
    bool is_guid, upper_case;      // A GUID's letters are all written in one case.
    // `schema_add` fills the rest.
    int children, place;  // The second is among its parent's children.
    size_t first_leaf;
    uint16_t definition_level, repetition_level;
    Codec codec;  // Of a leaf.
};

// A zeroed one is empty.
typedef struct {
    LIST(SchemaNode *) nodes, leaves, columns;
} ParquetSchema;

// Nodes are added depth first.
SchemaNode *schema_add(Arena *arena, ParquetSchema *schema, SchemaNode node);
// Adds a field of any type that a column may have. `stored` gives the types of the leaves.
void schema_add_field(Arena *arena, ParquetSchema *schema, SchemaNode node, Type (*stored)(Type));

Physical physical_type(Type type);
// Bytes for one plain value: a whole one for a boolean, and 0 where the length varies.
size_t physical_width(Type type);

// Between the machine's byte order and that of PHYSICAL_FIXED_BYTES, either way.
static inline UInt128 swap_128(UInt128 n) {
    return (UInt128)__builtin_bswap64((uint64_t)n) << 64 | __builtin_bswap64((uint64_t)(n >> 64));
}
