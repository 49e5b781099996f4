// Brings what a scan needs of its Parquet files to this machine, where DuckDB can read it.
#pragma once

#include "engine/internal.h"
#include "parquet/excerpt.h"
#include "store/ahead.h"
#include "table/reader.h"

// A column that DuckDB will be asked for.
typedef struct {
    // It is found by its place in the files, or by its name there.
    int place;
    const Column *column;
    // Those of the scan's fields that have its values as they are, and the type of those values.
    Fields fields;
    Type type;
} ReadColumn;

// A row group that is needed, or all of a file on this machine.
typedef struct {
    size_t number;
    uint64_t bytes;  // In the cache.
} Need;
typedef LIST(Need) Needs;

typedef struct {
    KnownFile file;
    size_t place;      // Among the scan's files.
    RowRanges ranges;  // None for the whole file.
    // The first fetch finds these. A later one gets just the needs that it is given.
    Needs needs;
    uint64_t version, needed_rows;
    // What a fetch gives. A file on this machine is its own only one.
    Excerpts excerpts;
} ReadFile;

typedef struct {
    LIST(ReadFile) files;
    LIST(ReadColumn) columns;
    const Expr *demand;  // Rows for which it is not true may be left out. May be null.
} FileReads;

// For `demand`.
const Expr *scan_demand(Arena *arena, const Rel *scan);
// The excerpts last until the request closes. If the cache has no room for all, none is good.
MUST_USE bool fetch_if_room(Request *r, FileReads *reads, bool *fits, Diag *diag);
// Fetches some of the needs that did not fit, whatever the room.
MUST_USE bool fetch_piece(Request *r, FileReads *piece, Diag *diag);

// What read_parquet is given: a file or an excerpt.
typedef struct {
    size_t file;  // Its place among the files that were fetched.
    Excerpt excerpt;
} Portion;
typedef LIST(Portion) Portions;

void add_portions(Arena *arena, const FileReads *reads, size_t file, Portions *out);
// " FROM read_parquet([...], hive_partitioning = false"
void sql_read_portions(Request *r, Portions portions);
// The one of `values`, which has one for each portion, that belongs to the row.
void sql_by_portion(Request *r, Values values);
// The row's place in the file that its portion comes from.
void sql_row_number(Request *r, Portions portions);

// The name of a file on this machine that has the same columns.
MUST_USE bool fetch_schema(Request *r, KnownFile file, Str *name, Diag *diag);
