// Finds the column chunks of a flat Parquet file that tarn wrote.
#pragma once

#include "parquet/schema.h"
#include "store/store.h"

typedef struct {
    uint64_t offset, size, uncompressed_size;
    uint64_t data_offset;  // Past `offset` if there is a dictionary.
    uint64_t nulls;
    bool has_bounds;
    Str min, max;  // As `bound_encode` gives them.
} ChunkPlace;

typedef struct {
    uint64_t first_row, rows;
    LIST(ChunkPlace) chunks;  // One for each leaf.
} GroupPlace;

typedef struct {
    Str name;
    Physical physical;
    bool optional;
} Leaf;

typedef struct {
    LIST(Leaf) leaves;
    LIST(GroupPlace) groups;
    uint64_t rows;
} Footer;

// Every chunk lies inside the file.
MUST_USE bool footer_read(Arena *arena, InFile *file, Footer *out, Diag *diag);
// Gives the place of the named leaf, or -1. False if the leaf does not hold values of this type.
MUST_USE bool footer_find_leaf(const Footer *footer, Str name, Type stored, int *out);
// Sets E_CORRUPT, and gives false.
bool fail_damaged(const InFile *file, Diag *diag);
