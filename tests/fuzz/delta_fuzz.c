// A Delta log's commit, with its schema, statistics, tags, properties and deletion vectors.
#include "catalog/catalog.h"
#include "fuzz.h"

void fuzz(Arena *arena, Str input) {
    Store *store = fuzz_lake(arena, STR("/table/_delta_log/00000000000000000000.json"), input);
    Runtime *runtime = CLONE(arena, (Runtime){.threads = 1});
    Transaction *t;
    const Table *table;
    Diag diag;
    if (!transaction_begin(arena, runtime, store, NULL, &t, &diag) ||
        !catalog_open_folder(t, STR("/table"), arena, &table, &diag))
        return;
    EACH (file, table->files) {
        roaring_bitmap_t *deleted;
        if (!table_deleted_rows(store, table, file, arena, &deleted, &diag)) return;
    }
}
