// A Delta log's commit or checkpoint, with its schema, paths, statistics, tags, properties and
// deletion vectors, and what is written back from them.
#include <stdlib.h>

#include "catalog/catalog.h"
#include "delta/actions.h"
#include "delta/history.h"
#include "delta/mapping.h"
#include "delta/paths.h"
#include "delta/protocol.h"
#include "fuzz.h"

#define LOG_FOLDER "/table/_delta_log"

// The input's length chooses one, so that any log is a seed.
static const char *const names[] = {
    "00000000000000000000.json",
    "00000000000000000007.checkpoint.1.json",
    "00000000000000000000.00000000000000000003.compacted.json",
};

static bool read_no_rows(ParquetReader *reader, Str path, Strs columns, JsonRowVisitor *visit,
                         void *context, Diag *diag) {
    (void)reader, (void)path, (void)columns, (void)visit, (void)context, (void)diag;
    return true;
}

static void read_files(Arena *arena, Store *store, const Table *table) {
    DeltaSchema schema = {table->columns, table->layout.partition_columns};
    EACH (file, table->files) {
        roaring_bitmap_t *deleted;
        Str path;
        if (delta_file_path(store, table->folder, file->add, arena, &path, &(Diag){0}))
            assert(path.ptr[0] == '/' && !memmem(path.ptr, path.len, "/../", 4));
        if (table_deleted_rows(store, table, file, arena, &deleted, &(Diag){0}))
            json_decref(delta_new_add(arena, &schema, file));
    }
}

static void write_commit(Arena *arena, const DeltaLog *log, const Table *table) {
    DeltaSnapshot snapshot;
    DeltaCommits commits;
    Diag diag;
    if (!delta_read_history(log, arena, &commits, &diag) ||
        !delta_load(log, LATEST_VERSION, arena, &snapshot, &diag) ||
        !delta_load_tombstones(log, &snapshot, arena, &diag) ||
        !delta_check_access(&snapshot, ACCESS_ADD, table->folder, &diag))
        return;
    DeltaSchema schema = {
        delta_place_columns(arena, table->columns, (Columns){0}, snapshot.metadata),
        table->layout.partition_columns};
    delta_write_schema(arena, &schema, snapshot.metadata);
    json_t *actions = json_pack("[{s:{}},{s:O}]", "commitInfo", "metaData", snapshot.metadata);
    delta_time_commit(&snapshot, json_owned(arena, actions));
}

void fuzz(Arena *arena, Str input) {
    static ParquetReader reader = {.read_json = read_no_rows};
    Str path = str_format(arena, LOG_FOLDER "/%s", names[input.len % COUNT_OF(names)]);
    DeltaLog log = {fuzz_lake(arena, path, input), &reader, .folder = STR(LOG_FOLDER)};
    Transaction *t;
    const Table *table;
    Diag diag;
    if (transaction_begin(arena, fuzz_runtime(arena, false), log.store, &reader, &t, &diag) &&
        catalog_open_folder(t, STR("/table"), arena, &table, &diag)) {
        read_files(arena, log.store, table);
        write_commit(arena, &log, table);
    }
    if (!store_remove(log.store, path, &diag)) abort();
}
