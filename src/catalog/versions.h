// Tells which of a table's files have come and gone since an earlier version.
#pragma once

#include "catalog/catalog.h"

// A version's number can come again, after a DROP or with a restored backup. Its fingerprint, of
// its columns and files, cannot.
typedef struct {
    int64_t number;  // -1 for a #temp table.
    Str fingerprint;
} TableVersion;

// Of a table that the transaction has not changed.
TableVersion table_version(Transaction *t, const Table *table, Arena *arena);

// Each is the table with only some files.
typedef struct {
    const Table *gone, *came;
    size_t old_column_count;
} FileChanges;

// False if that version is not in the table's history, has columns that the table has since
// changed, or has files that are no longer kept.
MUST_USE bool table_changes_since(Transaction *t, const Table *table, TableVersion since,
                                  Arena *arena, FileChanges *out);
