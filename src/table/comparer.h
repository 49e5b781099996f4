// Tells which of a table's rows would change if they took new values, and reads as little as it
// can: a column's page only if it has a row that no other column has shown to differ.
#pragma once

#include "table/reader.h"

typedef struct {
    int64_t id;            // Of the stored row.
    const Vector *values;  // One for each of the table's columns,
    uint32_t row;          // and where in them.
    bool differs;          // The answer, by `value_compare`.
} Candidate;

typedef struct {
    Runtime *runtime;
    Store *store;
    const Table *table;  // Flat, and tarn wrote every file.
    Ints columns;        // Those to compare.
} Comparison;

// No two candidates have the same id. It puts them in the order of their ids.
MUST_USE bool compare_with_stored(const Comparison *comparison, Candidate *candidates, size_t count,
                                  Diag *diag);
