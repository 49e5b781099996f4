// Feeds a query with a scan that the cache has no room for, a few row groups at a time.
#pragma once

#include "engine/fetch.h"

typedef struct {
    FileReads reads;
    // Writes a SELECT of `fields` over some of the files, which have been fetched. Thread-safe.
    bool (*write)(Request *r, const void *context, const FileReads *reads, Diag *diag);
    const void *context;
    Fields fields;
    const Expr *filter;  // Over `fields`: a piece leaves out the other rows. May be null.
    Pos pos;
} ParquetScan;

// Fetches and writes the whole scan if it fits, and otherwise a SELECT that reads it in pieces.
MUST_USE bool sql_parquet_scan(Request *r, ParquetScan *scan, Diag *diag);
