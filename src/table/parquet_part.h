// A Parquet file's row groups, for another file to take over.
#pragma once

#include "parquet/footer.h"
#include "store/copy.h"
#include "table/parquet_writer.h"

struct ParquetPart {
    FileRange bytes;
    RowGroups groups;
    size_t leaves;
};
