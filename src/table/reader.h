// Reads whole data files that tarn wrote, a row group to a split, in the files' order.
#pragma once

#include "base/stream.h"
#include "catalog/catalog.h"

// Every file has a bucket tag, which shows that it is tarn's.
Source *table_reader_open(Arena *arena, Runtime *runtime, Store *store, const Table *table,
                          DataFiles files);
