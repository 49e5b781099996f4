// What a footer's statistics say of a column, whoever wrote it.
#pragma once

#include "parquet/bounds.h"
#include "parquet/footer_reader.h"

// Null unless the leaf plainly holds values of `type`, and its bounds are in that type's order.
// Text is borrowed.
ChunkBounds chunk_bounds(const Leaf *leaf, const ChunkPlace *chunk, Type type);
