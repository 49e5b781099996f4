// Opening, creating, altering, emptying and dropping tables. All of it stays in memory.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/actions.h"
#include "delta/mapping.h"
#include "delta/values.h"

DeltaSchema table_schema(const Table *table) {
    return (DeltaSchema){table->columns, table->layout.partition_columns};
}

Object *table_object(const Transaction *t, const Table *table) {
    const json_t *place = json_find(t->table_places, table->folder);
    return place && table->name.database.len ? t->tables.items[json_integer_value(place)] : NULL;
}

static const Table *place_table(Transaction *t, Object *object, Table table) {
    table.name = object_name(object);
    table.folder = object->folder;
    if (!table_object(t, &table)) {
        json_put(t->table_places, table.folder, json_integer((json_int_t)t->tables.count));
        APPEND(t->arena, &t->tables, object);
    }
    return CLONE(t->arena, table);
}

void table_add_partitions_of_files(Arena *arena, Table *table) {
    if (!table->layout.partition_columns.count) return;
    Arena *scratch = arena_open(arena);
    Region known = region_of(scratch, table->layout.partitions);
    table->layout.partitions.capacity = 0;  // Other Tables share the list.
    EACH (file, table->files) {
        if (region_holds(scratch, &known, file->partition)) continue;
        region_add(scratch, &known, &file->partition);
        Values *partition = PUSH(arena, &table->layout.partitions);
        EACH (value, file->partition) APPEND(arena, partition, value_copy(arena, *value));
    }
    arena_close(scratch);
}

static MUST_USE bool read_stored(Transaction *t, Object *object, Diag *diag) {
    Table table;
    TRY(object->stored || snapshot_load(t, object, diag));
    TRY(stored_table_read(object->stored, object_label(t->arena, object), &table, diag));
    table_add_partitions_of_files(t->arena, &table);
    object->opened = place_table(t, object, table);
    return true;
}

bool catalog_open_table(Transaction *t, ObjectName name, const Table **out, Diag *diag) {
    Object *object;
    TRY(object_find(t, name, &object, diag));
    if (!object->now.table) {
        TRY(object->opened || read_stored(t, object, diag));
        object->now.table = object->opened;
        object->now.series = series_open(t, object);
    }
    *out = object->now.table;
    return true;
}

bool catalog_open_folder(Transaction *t, Str folder, Arena *arena, const Table **out, Diag *diag) {
    DeltaLog log = lake_table_log(&t->lake, arena, folder);
    StoredTable stored = stored_table_open(arena);
    Table table;
    TRY(delta_load(&log, LATEST_VERSION, stored.arena, &stored.snapshot, diag));
    if (stored.snapshot.version == NO_VERSION) {
        diag_set(diag, E_NOT_FOUND, NOWHERE, "there is no Delta table in %s",
                 diag_show(folder).text);
        diag_hint(diag, "Name the folder that holds " DELTA_LOG_NAME ".");
        return false;
    }
    TRY(stored_table_read(&stored, folder, &table, diag));
    table.name.table = table.folder = str_copy(arena, folder);
    table_add_partitions_of_files(arena, &table);
    *out = CLONE(arena, table);
    return true;
}

// The commit checks again. This check fails a job before it has done its work.
bool table_check_access(Transaction *t, const Object *object, DeltaAccess access, Diag *diag) {
    const DeltaSnapshot *rules = object_is_new(object) ? object->now.origin : object->base;
    if (t->only_rearranges && access == ACCESS_REMOVE) access = ACCESS_LOG;
    return !rules || delta_check_access(rules, access, object_label(t->statement, object), diag);
}

static MUST_USE bool check_partitions(const DeltaSchema *schema, const Layout *layout, Diag *diag) {
    EACH (partition, layout->partitions) TRY(delta_check_partition(schema, *partition, diag));
    return true;
}

bool table_create(Transaction *t, ObjectName name, Table table, Object **out, Diag *diag) {
    Object *parent;
    ObjectKey key = {name.table, .level = LEVEL_TABLE};
    TRY(object_find_place(t, name, key, &parent, diag) && object_create(t, parent, key, out, diag));
    Object *object = *out;
    if (object->base) {
        TRY(delta_check_access(object->base, ACCESS_REMOVE, object_label(t->statement, object),
                               diag));
    }
    if (!table.stamp.id) table.stamp = stamp_new(t, object);
    table.created = object->pending->redefined = true;
    object->now.table = place_table(t, object, table);
    return true;
}

bool catalog_create_table(Transaction *t, ObjectName name, Columns columns, const Layout *layout,
                          const Table **out, Diag *diag) {
    columns = delta_place_columns(t->statement, columns, (Columns){0}, NULL);
    DeltaSchema schema = {columns, layout->partition_columns};
    Table table = {.columns = columns, .layout = *layout};
    Object *object;
    TRY(delta_check_schema(&schema, diag) && check_partitions(&schema, layout, diag));
    layout_unsettle(&table.layout);
    TRY(table_create(t, name, table, &object, diag));
    object->now.series = series_new(t);
    watcher_tell(t->watcher, TABLE_CLEARED, name, (ObjectName){0});
    *out = object->now.table;
    return true;
}

static void remove_rows(Transaction *t, Object *object, const Values *partition) {
    Pending *pending = object_touch(t, object);
    region_add(t->arena, &object->read, partition);
    region_add(t->statement, &pending->emptied, partition);
    EACH (insert, pending->inserts) region_add(t->statement, &(*insert)->discarded, partition);
    pending->arrivals = NULL;
    if (!partition) pending->era++;
}

// A log that can't be replayed can still be moved away.
static MUST_USE bool load_for_drop(Transaction *t, Object *table, Diag *diag) {
    if (snapshot_load(t, table, diag)) return true;
    if (diag->code != E_CORRUPT && diag->code != E_UNSUPPORTED) return false;
    DeltaLog log = lake_table_log(&t->lake, t->arena, table->folder);
    DeltaSnapshot *base = NEW(t->arena, DeltaSnapshot);
    table->base = base;
    return delta_latest_version(&log, t->arena, &base->version, diag);
}

bool table_drop(Transaction *t, Object *table, Diag *diag) {
    if (table->existed && !table->base) TRY(load_for_drop(t, table, diag));
    remove_rows(t, table, NULL);
    return true;
}

const Table *catalog_unsettle(Transaction *t, const Table *table) {
    Object *object = table_object(t, table);
    object_touch(t, object);
    Table *unsettled = arena_copy(t->arena, object->now.table, sizeof *unsettled);
    layout_unsettle(&unsettled->layout);
    return object->now.table = unsettled;
}

bool catalog_truncate(Transaction *t, const Table *table, const Values *partition, Diag *diag) {
    Object *object = table_object(t, table);
    TRY(table_check_access(t, object, ACCESS_REMOVE, diag));
    remove_rows(t, object, partition);
    if (partition) return true;
    catalog_unsettle(t, table);
    object->now.series = series_new(t);
    watcher_tell(t->watcher, TABLE_CLEARED, table->name, (ObjectName){0});
    return true;
}

static bool same_distribution(const Table *a, const Table *b) {
    Key a_key = a->layout.distribution_key, b_key = b->layout.distribution_key;
    TRY(a->layout.distribution == b->layout.distribution && a_key.count == b_key.count);
    for (size_t i = 0; i < a_key.count; i++) {
        Column x = a->columns.items[a_key.items[i].column];
        Column y = b->columns.items[b_key.items[i].column];
        TRY(str_equal(x.name, y.name) && type_same(x.type, y.type));
        TRY(a_key.items[i].descending == b_key.items[i].descending);
    }
    return a->layout.declared_buckets == b->layout.declared_buckets;
}

static bool has_rows(const Object *object) {
    const Pending *pending = object->pending;
    EACH (insert, pending->inserts) {
        if (!(*insert)->discarded.whole) return true;
    }
    return object->now.table->files.count > json_object_size(pending->removed) &&
           !pending->emptied.whole;
}

// Statistics go by the columns' places, so new columns mean reading the files' actions again.
static MUST_USE bool change_schema(Transaction *t, Object *object, Table *table, Diag *diag) {
    DeltaSchema old = table_schema(object->now.table), new = table_schema(table);
    Str label = object_label(t->statement, object);
    TRY(delta_check_schema(&new, diag));
    table->files = (DataFiles){0};
    if (delta_schema_extends(&new, &old)) {
        EACH (file, object->now.table->files) {
            TRY(delta_read_add(t->arena, &new, file->add, label, PUSH(t->arena, &table->files),
                               diag));
        }
        return true;
    }
    if (has_rows(object)) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                    "changing the columns or the partitioning of %.*s, which has rows, is not "
                    "supported",
                    STR_ARG(label));
    }
    remove_rows(t, object, NULL);  // Rows that another job adds meanwhile would not fit.
    layout_unsettle(&table->layout);
    return true;
}

bool catalog_alter_table(Transaction *t, const Table *table, Columns columns, const Layout *layout,
                         const Table **out, Diag *diag) {
    Object *object = table_object(t, table);
    const Table *old = object->now.table;
    Table *new = arena_copy(t->arena, old, sizeof *old);
    const DeltaSnapshot *stored = object_is_new(object) ? object->now.origin : object->base;
    new->columns =
        delta_place_columns(t->statement, columns, old->columns, stored ? stored->metadata : NULL);
    new->layout = *layout;
    new->layout.buckets = old->layout.buckets;
    new->layout.boundaries = old->layout.boundaries;
    new->stamp.modified_us = stamp_now_us();
    DeltaSchema old_schema = table_schema(old), schema = table_schema(new);
    TRY(table_check_access(t, object, ACCESS_LOG, diag) && check_partitions(&schema, layout, diag));
    object_touch(t, object)->redefined = true;
    if (!delta_same_schema(&old_schema, &schema)) TRY(change_schema(t, object, new, diag));
    if (!same_distribution(old, new)) {
        layout_unsettle(&new->layout);
        object->pending->era++;
    }
    // A file that another job adds meanwhile could span a new boundary.
    if (!ranges_fit(&old->layout.ranges, &layout->ranges))
        region_add(t->arena, &object->read, NULL);
    *out = object->now.table = new;
    return true;
}

void catalog_note_read(Transaction *t, const Table *table, const Tuples *partitions) {
    Object *object = table_object(t, table);
    if (!object || object_is_new(object)) return;
    object->was_read = true;
    if (!partitions || !table->layout.partition_columns.count) {
        region_add(t->arena, &object->read, NULL);
        return;
    }
    EACH (partition, *partitions) region_add(t->arena, &object->read, partition);
}
