// Reads Parquet files of any shape for the layers below `engine`, which implements this.
#pragma once

#include "base/diag.h"
#include "base/type.h"

typedef bool JsonRowVisitor(void *context, Str column, Str json, Diag *diag);

// A column at the top of a file's schema.
typedef struct {
    Str name;
    Type type;                // TYPE_NULL if it holds only nulls.
    const char *unsupported;  // What it is, if no type holds it.
    const char *reading;      // The engine's own note on how to read it.
} ParquetColumn;
typedef LIST(ParquetColumn) ParquetColumns;

typedef struct ParquetReader ParquetReader;
struct ParquetReader {
    // Gives each value that is not null in those of `columns` that the file has. Structs and maps
    // are objects, and lists are arrays.
    bool (*read_json)(ParquetReader *reader, Str local_path, Strs columns, JsonRowVisitor *visit,
                      void *context, Diag *diag);
    // Of the file at a lake path.
    bool (*describe)(ParquetReader *reader, Str path, uint64_t size, Arena *arena,
                     ParquetColumns *out, Diag *diag);
};
