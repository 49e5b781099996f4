// Reads Parquet files' schemas, and matches them to the columns that a script declares.
#pragma once

#include "bind/files/file_set.h"

bool is_parquet_file(InFile *file);

// Fills the list's groups and rows from its files, which it opens. Only the `live` fields need
// be of a type that can be read.
MUST_USE bool group_parquet_files(Arena *arena, const Rel *scan, const bool *live,
                                  ListedFiles *list, Diag *diag);

// Each column that any file has, by name: nullable, and of a T-SQL type that suits all files.
MUST_USE bool infer_parquet_columns(Arena *arena, Store *store, ParquetReader *reader,
                                    TextFiles files, Columns *out, Diag *diag);
