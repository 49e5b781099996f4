// What a scan of files is bound to, and the list of files that it comes to when it is planned.
#pragma once

#include "base/parquet_reader.h"
#include "bind/files/pattern.h"
#include "bind/rel.h"
#include "expr/language.h"
#include "text/input.h"

// What a row can tell of its file. These are the indexes of the columns that come FROM_FILE.
enum { FACT_PATH, FACT_NAME, FACT_FIRST_PART };

struct FileSet {
    Search search;
    FilePatterns patterns;
    // All but the files and columns. Parquet follows its `origins` and `width` too, and takes
    // FROM_HEADER to mean by name.
    TextInput input;
    Str rejects_folder;  // Empty if rejected rows are not kept.

    // Parquet files' types are known only once they are listed, so conversions are typed late.
    ParquetReader *reader;
    Runtime *runtime;
    const Language *language;
    Typer typer;
};

// Parquet files with one schema.
typedef struct {
    TextFiles files;
    ParquetColumns columns;
    // For each of the scan's fields; null where it comes FROM_FILE. They read the files' column i
    // as the id FIRST_STORED_ID + i.
    Exprs values;
} ParquetGroup;
enum { FIRST_STORED_ID = 1 << 30 };

struct ListedFiles {
    TextFiles files;
    LIST(ParquetGroup) groups;
    uint64_t parquet_rows;
    const Diag *failure;  // Why the files could not be listed, which running the scan reports.
};

Str file_fact(Arena *arena, const FoundFile *file, int fact);
// Finds the files, and gives each its size and its facts.
MUST_USE bool list_files(Arena *arena, Search search, FilePatterns patterns, TextFiles *out,
                         Diag *diag);
