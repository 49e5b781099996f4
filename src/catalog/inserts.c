// New rows, from the naming of their files until they are written.
#include "catalog/delegation.h"
#include "catalog/internal.h"
#include "delta/values.h"

Insert *insert_open(Transaction *t, Object *object) {
    Pending *pending = object_touch(t, object);
    const Table *table = object->now.table;
    Insert *insert = CLONE(
        t->statement, (Insert){t, object, table_schema(table), table->layout, .era = pending->era});
    APPEND(t->statement, &pending->inserts, insert);
    return insert;
}

// A lake with no catalog had nothing to lease. A folder that cannot be made fails the first write.
static MUST_USE bool lease_new_lake(Transaction *t, const Object *table, Diag *diag) {
    if (t->records.items[0].number || t->keeps_history || t->lake.runtime->only_checks) return true;
    return !store_make_folder(t->lake.store, table->folder, &(Diag){0}) ||
           lease_without_record(t, diag);
}

bool catalog_begin_rewrite(Transaction *t, const Table *table, Insert **out, Diag *diag) {
    Object *object = table_object(t, table);
    TRY(table_check_access(t, object, ACCESS_COPY, diag));
    if (!object->existed && !object->temporary)
        TRY(staging_expect_folder(t->staging, object->folder, diag));
    if (!object->temporary) TRY(lease_new_lake(t, object, diag));
    *out = insert_open(t, object);
    return true;
}

bool catalog_begin_insert(Transaction *t, const Table *table, Insert **out, Diag *diag) {
    Object *object = table_object(t, table);
    TRY(t->only_rearranges || table_check_access(t, object, ACCESS_ADD, diag));
    object->gets_new_rows |= !t->only_rearranges;
    return catalog_begin_rewrite(t, table, out, diag);
}

const Layout *insert_layout(const Insert *insert) { return &insert->layout; }

DataFiles insert_files(const Insert *insert) { return insert->files; }

Str insert_stage_file(Insert *insert, Values partition) {
    Arena *arena = arena_open(NULL);
    Str prefix = delta_partition_folder(arena, &insert->schema, partition);
    Str path = staging_data_file(insert->transaction->staging, insert->object->folder, prefix);
    arena_close(arena);
    return path;
}

static void settle_buckets(Layout *layout, const Layout *settled) {
    if (layout->buckets) return;
    layout->buckets = settled->buckets;
    layout->boundaries = settled->boundaries;
}

void insert_settle(Insert *insert, const Layout *settled) {
    EACH (other, insert->object->pending->inserts) {
        if ((*other)->era == insert->era) settle_buckets(&(*other)->layout, settled);
    }
}

void insert_finish(Insert *insert, DataFiles files, const Layout *settled) {
    Object *object = insert->object;
    Pending *pending = object->pending;
    insert->files = files;
    if (!files.count || insert->era != pending->era || !insert->layout.distribution) return;
    insert_settle(insert, settled);
    if (object->now.table->layout.buckets) return;
    Table *table = arena_copy(insert->transaction->arena, object->now.table, sizeof *table);
    settle_buckets(&table->layout, settled);
    object->now.table = table;
    pending->redefined = true;
}
