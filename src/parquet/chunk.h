// Encodes one column of a row group as Snappy-compressed version 1 pages.
#pragma once

#include "parquet/bounds.h"
#include "parquet/schema.h"
#include "parquet/values.h"

// With the format's numbers.
typedef enum { ENCODING_PLAIN = 0, ENCODING_RLE = 3, ENCODING_RLE_DICTIONARY = 8 } Encoding;

// What the footer says of a column chunk. Sizes include the pages' headers.
typedef enum { DATA_PAGE = 0, DICTIONARY_PAGE = 2 } PageType;

typedef struct {
    size_t level_count, nulls;
    size_t null_rows;  // Of a leaf in an array or map: the rows in which that is null.
    size_t bytes, uncompressed_bytes;
    size_t dictionary_bytes;  // The first page's, or 0 if the values are plain.
    ChunkBounds bounds;
} ChunkSummary;

// One thread's working space, which lives as long as its arena.
typedef struct ChunkEncoder ChunkEncoder;
ChunkEncoder *chunk_encoder_open(Arena *arena, Budget *budget);

// Appends the chunk to `out`. The summary's text lives in `arena`.
ChunkSummary chunk_encode(ChunkEncoder *encoder, const SchemaNode *leaf, const ColumnValues *values,
                          Arena *arena, Buffer *out);
