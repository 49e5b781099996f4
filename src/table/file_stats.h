// A data file's statistics, from those of its column chunks.
#pragma once

#include "delta/data_file.h"
#include "parquet/footer.h"
#include "table/sort/row_format.h"

// One for each of the table's columns. The file's `rows` and `partition` are set.
const ColumnStats *file_stats(Arena *arena, const DataFile *file, RowGroups groups,
                              const RowFormat *format, Ints partition_columns);
