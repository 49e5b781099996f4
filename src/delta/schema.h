// A table's columns, to and from its `metaData` action.
#pragma once

#include "base/diag.h"
#include "base/storage.h"
#include "delta/json_tree.h"

typedef struct {
    Columns columns;  // With their declared types.
    Ints partition_columns;
} DeltaSchema;

// `table` is for messages.
MUST_USE bool delta_read_schema(Arena *arena, const json_t *metadata, Str table, DeltaSchema *out,
                                Diag *diag);
// The array of fields, as stored; null if it is damaged.
json_t *delta_schema_fields(Arena *arena, const json_t *metadata);

// Fails if Delta can't hold such a table.
MUST_USE bool delta_check_schema(const DeltaSchema *schema, Diag *diag);
// Columns that `metadata` already has keep what other engines noted about them.
void delta_write_schema(Arena *arena, const DeltaSchema *schema, json_t *metadata);

// Whether the files of `shorter` fit `longer`, which may have more nullable columns at the end,
// longer strings and other defaults.
bool delta_schema_extends(const DeltaSchema *longer, const DeltaSchema *shorter);
bool delta_same_schema(const DeltaSchema *a, const DeltaSchema *b);
