#include "catalog/versions.h"

#include <xxhash.h>

#include "catalog/internal.h"
#include "catalog/lease.h"
#include "delta/actions.h"
#include "delta/paths.h"

static Str fingerprint(Arena *arena, const Table *table) {
    uint64_t sum = 0;
    EACH (column, table->columns) {
        Type type = column->type;
        uint8_t shape[] = {type.kind, type.precision, type.scale, type.flavor};
        sum = XXH3_64bits_withSeed(shape, sizeof shape, sum);
        sum = XXH3_64bits_withSeed(column->name.ptr, column->name.len, sum);
    }
    EACH (file, table->files) {
        Str key = delta_file_key(arena, file->add);
        sum += XXH3_64bits(key.ptr, key.len);
    }
    return str_format(arena, "%016llx", (unsigned long long)sum);
}

TableVersion table_version(Transaction *t, const Table *table, Arena *arena) {
    const DeltaSnapshot *base = table_object(t, table)->base;
    return (TableVersion){base ? base->version : NO_VERSION, fingerprint(arena, table)};
}

static bool is_kept(Store *store, const Table *table, const DataFile *file, Arena *arena) {
    Entry entry;
    roaring_bitmap_t *deleted;
    Diag ignored;
    Str path;
    return delta_file_path(store, table->folder, file->add, arena, &path, &ignored) &&
           store_stat(store, path, &entry, &ignored) && entry.kind == ENTRY_FILE &&
           table_deleted_rows(store, table, file, arena, &deleted, &ignored);
}

bool table_changes_since(Transaction *t, const Table *table, TableVersion since, Arena *arena,
                         FileChanges *out) {
    const DeltaSnapshot *now = table_object(t, table)->base;
    TRY(now && since.number >= 0 && since.number <= now->version);
    DeltaLog log = lake_table_log(&t->lake, arena, table->folder);
    StoredTable stored = stored_table_open(arena);
    Table old;
    Diag ignored;
    TRY(transaction_keep_history(t, &ignored) &&
        delta_load(&log, since.number, stored.arena, &stored.snapshot, &ignored) &&
        stored.snapshot.version == since.number &&
        stored_table_read(&stored, table->folder, &old, &ignored));
    DeltaSchema schema = table_schema(table), old_schema = table_schema(&old);
    TRY(str_equal(fingerprint(arena, &old), since.fingerprint) &&
        delta_schema_extends(&schema, &old_schema));
    Table *gone = table_without_files(arena, table), *came = table_without_files(arena, table);
    EACH (file, old.files) {
        if (json_find(now->files, delta_file_key(arena, file->add))) continue;
        TRY(is_kept(t->lake.store, table, file, arena) &&
            delta_read_add(arena, &schema, file->add, table->folder, PUSH(arena, &gone->files),
                           &ignored));
    }
    EACH (file, table->files) {
        if (!json_find(stored.snapshot.files, delta_file_key(arena, file->add)))
            APPEND(arena, &came->files, *file);
    }
    table_add_partitions_of_files(arena, gone);
    *out = (FileChanges){gone, came, old.columns.count};
    return true;
}
