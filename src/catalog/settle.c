// Folds what a statement did to tables into what the transaction has. Everything is written as the
// log would hold it and read back, so later statements see just what other jobs will.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/actions.h"
#include "delta/values.h"

typedef struct {
    Object *object;
    Table *table;  // Null if it was dropped.
    DataFiles arrived;
} Settlement;

static MUST_USE bool own_definition(Transaction *t, const Object *object, Table *table,
                                    Diag *diag) {
    const Table *before = object->pending->before.table;
    DeltaSchema schema = table_schema(table);
    json_t *metadata = json_owned(t->statement, json_object());
    properties_store(t->statement,
                     properties_from_layout(t->statement, &table->layout, table->columns),
                     metadata);
    delta_write_schema(t->statement, &schema, metadata);
    json_owned(t->arena, json_incref(metadata));
    TRY(delta_read_schema(t->arena, metadata, table->name.table, &schema, diag));
    for (size_t i = 0; i < schema.columns.count; i++)
        schema.columns.items[i].storage = storage_copy(t->arena, table->columns.items[i].storage);
    if (!before || before->columns.items != table->columns.items ||
        before->columns.count != table->columns.count)
        table->columns = schema.columns;
    table->layout =
        properties_layout(t->arena, properties_from_metadata(t->arena, metadata), &schema);
    return true;
}

// Another engine's table may forbid nulls in a type that a language always lets be null.
static MUST_USE bool check_nulls(Arena *arena, const Insert *insert, const DataFile *file,
                                 Diag *diag) {
    for (size_t i = 0; file->stats && i < insert->schema.columns.count; i++) {
        const Column *column = &insert->schema.columns.items[i];
        if (column->type.nullable || file->stats[i].nulls <= 0) continue;
        Str label = object_label(arena, insert->object);
        return FAIL(diag, E_NULL_VALUE, NOWHERE, "column %s of the table %.*s cannot hold null",
                    diag_show(column->name).text, STR_ARG(label));
    }
    return true;
}

static MUST_USE bool gather_files(Transaction *t, const Insert *insert, Arena *scratch,
                                  Settlement *s, Diag *diag) {
    DeltaSchema schema = table_schema(s->table);
    EACH (file, insert->files) {
        arena_reset(scratch);
        if (region_holds(scratch, &insert->discarded, file->partition)) continue;
        json_t *add = file->add;
        if (!add) {
            TRY(delta_check_partition(&insert->schema, file->partition, diag));
            TRY(check_nulls(scratch, insert, file, diag));
            add = json_owned(t->statement, delta_new_add(scratch, &insert->schema, file));
        }
        TRY(delta_read_add(t->arena, &schema, add, s->table->name.table,
                           PUSH(t->statement, &s->arrived), diag));
    }
    return true;
}

static MUST_USE bool prepare(Transaction *t, Settlement *s, Arena *scratch, Diag *diag) {
    const Object *object = s->object;
    if (!object->now.table) return true;
    s->table = arena_copy(t->arena, object->now.table, sizeof *s->table);
    s->table->created = false;
    if (object->pending->redefined) TRY(own_definition(t, object, s->table, diag));
    EACH (insert, object->pending->inserts) TRY(gather_files(t, *insert, scratch, s, diag));
    return true;
}

static void remove_files(Object *object, Arena *scratch) {
    const Pending *pending = object->pending;
    size_t kept = 0;
    EACH (file, object->files) {
        arena_reset(scratch);
        Str key = delta_file_key(scratch, file->add);
        if (!json_find(pending->removed, key) &&
            !region_holds(scratch, &pending->emptied, file->partition)) {
            object->files.items[kept++] = *file;
        } else if (json_find(object->added, key)) {
            json_remove(object->added, key);
        } else {
            json_put(object->removed, key, json_incref(file->add));
        }
    }
    object->files.count = kept;
}

// The list of files is copied once and then changed in place, so an insert costs only its own.
static void apply(Transaction *t, const Settlement *s, Arena *scratch) {
    Object *object = s->object;
    const Pending *pending = object->pending;
    if (!object->added) {
        object->added = json_owned(t->arena, json_object());
        object->removed = json_owned(t->arena, json_object());
    }
    if (pending->emptied.whole) {
        object->cleared = true;
        object->files.count = 0;
        json_object_clear(object->added);
    }
    if (!s->table) return;
    DataFiles files = s->table->files;
    if (!pending->emptied.whole && files.items != object->files.items) {
        object->files = (DataFiles){NEW_ARRAY(t->arena, DataFile, files.count + s->arrived.count),
                                    0, files.count + s->arrived.count};
        EACH (file, files) object->files.items[object->files.count++] = *file;
    }
    if (pending->removed || pending->emptied.partitions) remove_files(object, scratch);
    EACH (file, s->arrived) {
        json_put(object->added, delta_file_key(scratch, file->add), json_incref(file->add));
        APPEND(t->arena, &object->files, *file);
    }
    s->table->files = object->files;
    if (!s->table->layout.declares_partitions) table_add_partitions_of_files(t->arena, s->table);
    object->now.table = s->table;
}

// All that can fail comes first, so that the statement can still be undone.
bool tables_settle(Transaction *t, Diag *diag) {
    Arena *scratch = arena_open(t->statement);
    LIST(Settlement) settlements = {0};
    EACH (object, t->unsettled) {
        if ((*object)->key.level == LEVEL_TABLE)
            APPEND(t->statement, &settlements, (Settlement){.object = *object});
    }
    EACH (settlement, settlements) TRY(prepare(t, settlement, scratch, diag));
    EACH (settlement, settlements) apply(t, settlement, scratch);
    return true;
}
