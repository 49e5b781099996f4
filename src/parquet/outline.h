// The little that a scan must know of any writer's Parquet file before DuckDB reads it.
#pragma once

#include "store/store.h"

typedef struct {
    Str schema;  // As it is encoded: files with the same bytes have the same columns.
    uint64_t rows;
} Outline;

// The encoded FileMetaData. It is empty if the file does not end as a Parquet file does.
MUST_USE bool footer_bytes(Arena *arena, InFile *file, Str *out, Diag *diag);
// False if the footer is damaged.
MUST_USE bool footer_outline(Str footer, Outline *out);
