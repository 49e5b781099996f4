// Compresses pages in Snappy's format (format_description.txt in google/snappy), but only as far
// as that pays: a reader needs the format throughout a chunk, but it can hold bytes as they are.
#pragma once

#include "base/buffer.h"
#include "parquet/schema.h"

// What has been learnt about one kind of page. Start it zeroed.
typedef struct {
    Physical content;    // Of the plain values; codes and levels pass for booleans.
    int skipped_blocks;  // To be stored as they are before the next try.
} Compressor;

// Appends one page that holds `head` and then `body`. Both lie in Buffers.
void compress_page(Compressor *compressor, Buffer *out, Str head, Str body);

// For an exported column that asks for gzip.
void gzip_in_place(Buffer *page);
