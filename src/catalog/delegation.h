// What a transaction needs when other processes write its files for it.
#pragma once

#include "catalog/catalog.h"

// The job's own folder, which goes when the transaction ends, or after its process has died.
MUST_USE bool catalog_work_folder(Transaction *t, Arena *arena, Str *out, Diag *diag);

// A name for a new file in a partition, relative to the table's folder.
Str table_new_file_name(Arena *arena, const Table *table, Values partition);
// Has a file of such a name removed when the transaction ends, unless its commit names the file.
void catalog_adopt_file(Transaction *t, Str table_folder, Str relative);

// Decides, before any row is written, what the first insert would. The table itself is settled only
// if one of the statement's inserts has rows.
void insert_settle(Insert *insert, const Layout *settled);
