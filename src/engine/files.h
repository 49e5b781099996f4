// What `engine` does for scans of files.
#pragma once

#include "base/storage.h"
#include "engine/internal.h"
#include "store/ahead.h"

// sql_stored.c
// Writes `pattern` with `value` for each $.
void sql_pattern(Request *r, const char *pattern, Str value);
// One column in the `schema` of read_parquet. Whatever a file lacks of it is null.
void sql_schema_entry(Request *r, const Column *column, Str alias);
typedef enum {
    TIMES_UNCHECKED,  // They may lie outside tarn's years.
    TIMES_IN_RANGE,
    TIMES_OWN,  // tarn wrote them. They are read by a kernel, so DuckDB skips no row group by them.
} TimeSource;
void sql_stored_value(Request *r, Str value, Type type, const ColumnStorage *storage,
                      TimeSource times);

// sql_files.c
MUST_USE bool read_parquet_json(Request *r, Str local_path, Strs columns, JsonRowVisitor *visit,
                                void *context, Diag *diag);
MUST_USE bool describe_parquet(Request *r, KnownFile file, Arena *arena, ParquetColumns *out,
                               Diag *diag);
// DuckDB does not say which file a bad value is in. This reads the scan's files one by one, and
// if one fails, puts that failure in `diag`.
bool find_bad_file(Engine *engine, const Rel *scan, Diag *diag);

// calendars.c. Fails if the scan would read dates that Spark stored in its legacy calendar.
MUST_USE bool refuse_julian_days(Request *r, const Rel *scan, const DataFile *file, KnownFile known,
                                 Diag *diag);
