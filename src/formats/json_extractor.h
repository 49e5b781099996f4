// JsonExtractor and MultiLevelJsonExtractor: a row for each object that a path selects.
#pragma once

#include "formats/json_query.h"
#include "formats/source.h"

typedef struct {
    Columns columns;
    Values defaults;  // For each column, what stands for a null or a missing value.
    JsonQuery row_path;
    // If there are any, they give the first columns, each tried on the row and then on its
    // ancestors. Otherwise columns match the row's properties by name.
    LIST(JsonQuery) column_paths;
    bool allows_missing;  // Of `column_paths`.
} JsonOptions;

const Extraction *json_extraction(Arena *arena, JsonOptions options);
