// What a scan of files is bound to, and the list of files that it comes to when it is planned.
#pragma once

#include "base/parquet_reader.h"
#include "bind/files/facts.h"
#include "bind/rel.h"
#include "expr/language.h"
#include "text/read/input.h"

struct FileSet {
    Search search;
    FilePatterns patterns;
    // All but the files and columns. Parquet follows its `origins` and `width` too, and takes
    // FROM_HEADER to mean by name.
    TextInput input;
    VirtualColumns virtuals;
    const struct Extraction *extractor;  // Null for delimited text and Parquet.
    Str rejects_folder;                  // Empty if rejected rows are not kept.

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
    const Expr *screen;  // False for a rejected row. Null if none is rejected.
} ParquetGroup;
enum { FIRST_STORED_ID = 1 << 30 };

typedef struct Judge Judge;

struct ListedFiles {
    TextFiles files;
    LIST(ParquetGroup) groups;
    uint64_t parquet_rows;
    Judge *judge;         // Of Parquet rows; null if a bad one simply fails the statement.
    Ints places;          // Of a share's files, among all of the scan's.
    const Diag *failure;  // Why the files could not be listed, which running the scan reports.
};

// Gives each file its size and its facts.
MUST_USE bool describe_files(const Facts *facts, FoundFiles found, TextFiles *out);
// Finds and describes the files of T-SQL's patterns.
MUST_USE bool list_files(Arena *arena, Search search, FilePatterns patterns, TextFiles *out,
                         Diag *diag);
