// The files that a REL_EXTRACT reads, and how.
#pragma once

#include "text/reader.h"

typedef enum { FORMAT_TEXT, FORMAT_PARQUET } FileFormat;

typedef struct {
    FileFormat format;  // Text comes from a source, and Parquet from DuckDB.
    InFiles files;
    TextDialect dialect;
} FileScan;

uint64_t file_scan_bytes(const FileScan *scan);
