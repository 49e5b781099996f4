// Reads data files that tarn wrote, a row group to a split, in the files' order.
#pragma once

#include "base/stream.h"
#include "catalog/catalog.h"
#include "parquet/footer_reader.h"
#include "store/ahead.h"

typedef struct {
    int64_t first, end;
} RowRange;
typedef LIST(RowRange) RowRanges;  // Ascending.
// No ranges stand for all rows.
bool group_meets_ranges(const GroupPlace *group, RowRanges ranges);

typedef struct {
    const DataFile *file;
    RowRanges ranges;  // None for the whole file.
} ScanFile;
typedef LIST(ScanFile) ScanFiles;

// Every file has a bucket tag, which shows that it is tarn's. Masked rows are left out. After the
// table's columns comes the row's id, for files that lie in `table->files`.
Source *table_reader_open(Arena *arena, Runtime *runtime, Store *store, const Table *table,
                          ScanFiles files);

// Gives the column's leaf in the file, or -1 and the value that it has throughout. False if the
// file does not fit the table.
MUST_USE bool find_file_column(const Table *table, const DataFile *data, const Footer *footer,
                               int place, int *leaf, Value *constant);

// How many threads may each hold `copies` of a row group. The job that wrote the files may have had
// more memory.
size_t affordable_threads(const Runtime *runtime, DataFiles files, size_t copies);
KnownFile known_data_file(Arena *arena, const Table *table, const DataFile *data);
