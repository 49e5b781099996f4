#include "exec/tables.h"

#include "table/reader.h"

bool open_table_source(Arena *arena, Runtime *runtime, Store *store, const Rel *scan, Source **out,
                       Diag *) {
    DataFiles files = {0};
    EACH (kept, scan->notes->scan.files) APPEND(arena, &files, *kept->file);
    *out = table_reader_open(arena, runtime, store, scan->table, files);
    return true;
}
