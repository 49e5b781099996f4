// Reads Parquet files of any shape for the layers below `engine`, which implements this.
#pragma once

#include "base/diag.h"

typedef bool JsonRowVisitor(void *context, Str json, Diag *diag);

typedef struct ParquetReader ParquetReader;
struct ParquetReader {
    // Gives each row as a JSON object: structs and maps are objects, and lists are arrays.
    bool (*read_json)(ParquetReader *reader, Str local_path, JsonRowVisitor *visit, void *context,
                      Diag *diag);
};
