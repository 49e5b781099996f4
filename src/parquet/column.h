// Encodes one column of a row group, as one chunk or, for arrays and maps, one for each leaf.
#pragma once

#include "parquet/chunk.h"

// The values of an array or map column are packed, as base/pack.h says. `chunks` has room for all
// the leaves of the schema, and gets this column's.
void column_encode(ChunkEncoder *encoder, const ParquetSchema *schema, size_t column,
                   const ColumnValues *values, Arena *arena, Buffer *out, ChunkSummary *chunks);
