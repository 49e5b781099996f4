// Picks the small files of a table that are worth merging.
#pragma once

#include "catalog/catalog.h"

// Indexes into `table->files`: of tarn's own files, many of a like size in one partition. As only
// like sizes merge, a row is rewritten a few times at most, however many inserts follow.
Ints small_files_to_merge(Arena *arena, const Table *table);
