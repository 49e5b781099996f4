// Reads whole data files that tarn wrote, a row group to a split, in the files' order.
#pragma once

#include "base/stream.h"
#include "catalog/catalog.h"

// Every file has a bucket tag, which shows that it is tarn's. Masked rows are left out.
Source *table_reader_open(Arena *arena, Runtime *runtime, Store *store, const Table *table,
                          DataFiles files);

// How many threads may each hold `copies` of a row group. The job that wrote the files may have had
// more memory.
size_t affordable_threads(const Runtime *runtime, DataFiles files, size_t copies);
