// A Parquet file is PARQUET_MAGIC, its row groups and a footer.
#pragma once

#include "parquet/chunk.h"

#define PARQUET_MAGIC STR("PAR1")

typedef struct {
    size_t rows;
    uint64_t offset;       // Of its chunks, which follow one another.
    ChunkSummary *chunks;  // One for each leaf.
} RowGroup;
typedef LIST(RowGroup) RowGroups;

// Appends all that follows the last row group.
void footer_encode(Builder *out, const ParquetSchema *schema, RowGroups groups);
