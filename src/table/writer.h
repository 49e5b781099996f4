// Turns rows in any order into a table's data files: routes them to partitions and buckets, sorts
// them by the clustered key, and spills what the memory budget cannot hold.
#pragma once

#include "base/stream.h"
#include "catalog/catalog.h"

// What becomes of a row whose partition the table does not declare.
typedef enum { STRAY_FAILS, STRAY_IGNORED, STRAY_MOVED } StrayAction;

typedef struct Draft Draft;

typedef struct {
    Store *store;
    const Table
        *table;  // Batches have its columns, partition columns too, in their declared types.
    Insert *insert;
    StrayAction stray;
    Values stray_partition;
    atomic_uint_fast64_t *rows_encoded;  // If not null, counts the rows that have reached a file.
    Draft *draft;                        // In place of `insert`, where there is no transaction.
    bool compacts;                       // Few files matter more than a quick write.
} TableTarget;

// Only tarn tags a file, so its own code can read one that has a tag.
static inline bool is_own_file(const DataFile *file) { return file->layout_id && file->rows >= 0; }
// Whether it has no array or map, and no column that is stored in another engine's way. Only DuckDB
// reads those.
static inline bool is_flat(const Table *table) {
    EACH (column, table->columns) TRY(column->type.kind != TYPE_PACKED && !column->storage);
    return true;
}

// Not for a file that lies `elsewhere`.
static inline Str data_file_path(Arena *arena, const Table *table, const DataFile *file) {
    return str_format(arena, "%.*s/%.*s", STR_ARG(table->folder), STR_ARG(file->path));
}

// The sink's `finish` calls `target_add_files`, with results that live in `arena`.
MUST_USE bool table_writer_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                                Sink **out, Diag *diag);
