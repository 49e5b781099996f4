// Tells when a scan only looks up a key.
#pragma once

#include "plan/plan.h"

// Every demanded row has `key`, which is over the one column at `place`, equal to `wanted`.
typedef struct {
    int place;
    const Expr *key;
    Value wanted;
    bool has_bounds;  // A row group's bounds can rule the key out.
} KeyLookup;

// False unless the column is a key of the table's layout, and few rows must be tested.
bool find_lookup(const Rel *scan, KeyLookup *out);

// Whether a script asks a small table for values, as it may in each round of a loop. Reading all of
// it then takes less than DuckDB takes to open its file.
bool is_small_inquiry(const Rel *scan, const Pipeline *pipeline);
