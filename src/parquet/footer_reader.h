// Finds the column chunks of a Parquet file.
#pragma once

#include "parquet/schema.h"
#include "store/store.h"

typedef struct {
    uint64_t offset, size, uncompressed_size;
    uint64_t data_offset;  // Past `offset` if there is a dictionary.
    uint64_t nulls;
    bool counts_nulls, has_bounds;
    Str min, max;  // As `bound_encode` gives them.
} ChunkPlace;

typedef struct {
    uint64_t first_row, rows;
    LIST(ChunkPlace) chunks;  // One for each leaf.
    Str encoded;
} GroupPlace;

// What a leaf's annotation makes of its values. A plain integer is signed.
typedef enum {
    MEANS_PLAIN,
    MEANS_TEXT,
    MEANS_DECIMAL,
    MEANS_DATE,
    MEANS_MILLISECONDS,
    MEANS_MICROSECONDS,
    MEANS_OTHER,
} Meaning;

typedef struct {
    Str name;
    Physical physical;
    bool optional;
    Meaning meaning;
    int64_t scale;
    size_t column;  // The one that it lies in.
} Leaf;

// A field at the top of the schema.
typedef struct {
    Str name;
    bool has_id;
    int64_t id;
    int flat_leaf;  // Or -1 unless it has one plain value for each row.
} FileColumn;

typedef struct {
    int number, kind;
    Str value;
} EncodedField;

typedef struct {
    LIST(FileColumn) columns;
    LIST(Leaf) leaves;
    LIST(GroupPlace) groups;
    uint64_t rows;
    uint64_t offset;
    LIST(EncodedField) other_fields;  // All but the row groups and their rows.
} Footer;

// Every chunk lies inside the file.
MUST_USE bool footer_read(Arena *arena, InFile *file, Footer *out, Diag *diag);
// Gives the leaf of the named column, or -1. False if the column does not hold values of this type.
MUST_USE bool footer_find_leaf(const Footer *footer, Str name, Type stored, int *out);
// Of its key-value metadata. The pointer is null if there is no such key.
Str footer_value(const Footer *footer, Str key);
// Sets E_CORRUPT, and gives false.
bool fail_damaged(const InFile *file, Diag *diag);
