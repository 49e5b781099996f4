// The files that a REL_EXTRACT reads, and how. file_set.h has the detail.
#pragma once

#include "base/common.h"

typedef enum { FORMAT_TEXT, FORMAT_PARQUET } FileFormat;

typedef struct FileSet FileSet;
typedef struct ListedFiles ListedFiles;

typedef struct {
    FileFormat format;  // Parquet comes from DuckDB, and all else from a source.
    const FileSet *set;
    const ListedFiles *list;  // The planner makes it, unless the script names each file.
} FileScan;

uint64_t file_scan_bytes(const FileScan *scan);
