// What a transaction does to tables before it commits. All of it stays in memory.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/actions.h"
#include "delta/protocol.h"
#include "delta/values.h"

DeltaSchema table_schema(const Table *table) {
    return (DeltaSchema){table->columns, table->layout.partition_columns};
}

static void region_add(Arena *arena, Region *region, const Values *partition) {
    region->whole |= !partition;
    if (region->whole) return;
    if (!region->partitions) region->partitions = json_owned(arena, json_object());
    json_put(region->partitions, delta_partition_key(arena, *partition), json_true());
}

bool region_is_empty(const Region *region) { return !region->whole && !region->partitions; }

bool region_holds(Arena *arena, const Region *region, Values partition) {
    return region->whole || (region->partitions &&
                             json_find(region->partitions, delta_partition_key(arena, partition)));
}

static Object *find_tracked(Transaction *t, Str folder) {
    EACH (object, t->tables) {
        if (str_equal((*object)->folder, folder)) return *object;
    }
    return NULL;
}

static void track(Transaction *t, Object *table) {
    if (!find_tracked(t, table->folder)) APPEND(t->arena, &t->tables, table);
}

static Object *object_of(Transaction *t, const Table *table) {
    Object *object = find_tracked(t, table->folder);
    assert(object);
    return object;
}

// Replaces the object's Table with a copy, for the caller to change.
static Table *revise(Transaction *t, Object *object) {
    Table *table = arena_copy(t->arena, object->table, sizeof *table);
    object->table = table;
    return table;
}

static Region region_of(Arena *arena, Tuples partitions) {
    Region region = {0};
    EACH (partition, partitions) region_add(arena, &region, partition);
    return region;
}

// Other engines add partitions without declaring them.
static void add_partitions_of_files(Arena *arena, Table *table) {
    if (!table->layout.partition_columns.count) return;
    Region known = region_of(arena, table->layout.partitions);
    EACH (file, table->files) {
        if (region_holds(arena, &known, file->partition)) continue;
        region_add(arena, &known, &file->partition);
        APPEND(arena, &table->layout.partitions, file->partition);
    }
}

static MUST_USE bool open_table(Transaction *t, Object *object, Diag *diag) {
    Str label = object_label(t->arena, object);
    DeltaSchema schema;
    TRY(snapshot_load(t, object, diag));
    const DeltaSnapshot *base = object->base;
    TRY(delta_check_access(base, ACCESS_READ, label, diag));
    TRY(delta_read_schema(t->arena, base->metadata, label, &schema, diag));
    Table table = {object_name(object), object->folder, .columns = schema.columns};
    table.layout =
        properties_layout(t->arena, properties_from_metadata(t->arena, base->metadata), &schema);
    TRY(delta_read_files(t->arena, &schema, base, label, &table.files, diag));
    add_partitions_of_files(t->arena, &table);
    object->opened = object->table = CLONE(t->arena, table);
    track(t, object);
    return true;
}

bool catalog_open_table(Transaction *t, ObjectName name, const Table **out, Diag *diag) {
    Object *object;
    TRY(object_find(t, name, &object, diag));
    if (!object->table) TRY(open_table(t, object, diag));
    *out = object->table;
    return true;
}

// The commit checks again. This check fails a job before it has done its work.
static MUST_USE bool check_access(Transaction *t, const Object *object, Access access, Diag *diag) {
    if (!object->base || (object->dropped && access == ACCESS_ADD)) return true;
    return delta_check_access(object->base, access, object_label(t->arena, object), diag);
}

static MUST_USE bool check_partitions(const DeltaSchema *schema, const Layout *layout, Diag *diag) {
    EACH (partition, layout->partitions) TRY(delta_check_partition(schema, *partition, diag));
    return true;
}

bool catalog_create_table(Transaction *t, ObjectName name, Columns columns, const Layout *layout,
                          const Table **out, Diag *diag) {
    DeltaSchema schema = {columns, layout->partition_columns};
    Object *object;
    TRY(delta_check_schema(&schema, diag) && check_partitions(&schema, layout, diag));
    TRY(object_create(t, name, &object, diag) && check_access(t, object, ACCESS_REMOVE, diag));
    Table table = {object_name(object), object->folder, columns, *layout, .created = true};
    layout_unsettle(&table.layout);
    *out = object->table = CLONE(t->arena, table);
    track(t, object);
    return true;
}

static void remove_rows(Transaction *t, Object *object, const Values *partition) {
    region_add(t->arena, &object->removed, partition);
    EACH (insert, object->inserts) region_add(t->arena, &(*insert)->discarded, partition);
    if (!partition) object->era++;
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
    if (table->existed) TRY(load_for_drop(t, table, diag));
    remove_rows(t, table, NULL);
    track(t, table);
    return true;
}

bool catalog_truncate(Transaction *t, const Table *table, const Values *partition, Diag *diag) {
    Object *object = object_of(t, table);
    TRY(check_access(t, object, ACCESS_REMOVE, diag));
    remove_rows(t, object, partition);
    if (!partition) layout_unsettle(&revise(t, object)->layout);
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
    EACH (insert, object->inserts) {
        if (!(*insert)->discarded.whole) return true;
    }
    return object->table->files.count && !object->removed.whole;
}

// Statistics go by the columns' places, so new columns mean reading the files' actions again.
static MUST_USE bool change_schema(Transaction *t, Object *object, Table *table, Diag *diag) {
    DeltaSchema old = table_schema(object->table), new = table_schema(table);
    Str label = object_label(t->arena, object);
    TRY(delta_check_schema(&new, diag));
    if (delta_schema_extends(&new, &old)) {
        return !table->files.count ||
               delta_read_files(t->arena, &new, object->base, label, &table->files, diag);
    }
    if (has_rows(object)) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                    "changing the columns or the partitioning of %.*s, which has rows, is not "
                    "supported",
                    STR_ARG(label));
    }
    table->files = (DataFiles){0};
    remove_rows(t, object, NULL);  // Rows that another job adds meanwhile would not fit.
    layout_unsettle(&table->layout);
    return true;
}

bool catalog_alter_table(Transaction *t, const Table *table, Columns columns, const Layout *layout,
                         const Table **out, Diag *diag) {
    Object *object = object_of(t, table);
    const Table *old = object->table;
    Table *new = arena_copy(t->arena, old, sizeof *old);
    new->columns = columns;
    new->layout = *layout;
    new->layout.buckets = old->layout.buckets;
    new->layout.boundaries = old->layout.boundaries;
    DeltaSchema old_schema = table_schema(old), schema = table_schema(new);
    TRY(check_access(t, object, ACCESS_LOG, diag) && check_partitions(&schema, layout, diag));
    if (!delta_same_schema(&old_schema, &schema)) TRY(change_schema(t, object, new, diag));
    if (!same_distribution(old, new)) {
        layout_unsettle(&new->layout);
        object->era++;
    }
    *out = object->table = new;
    return true;
}

void catalog_note_read(Transaction *t, const Table *table, const Tuples *partitions) {
    if (table->created) return;
    Object *object = object_of(t, table);
    object->was_read = true;
    if (!partitions || !table->layout.partition_columns.count) {
        region_add(t->arena, &object->read, NULL);
        return;
    }
    EACH (partition, *partitions) region_add(t->arena, &object->read, partition);
}

void table_note_new_partitions(Transaction *t, Object *table) {
    if (!table->was_read || table->read.whole) return;
    Region known = region_of(t->arena, table->opened->layout.partitions);
    EACH (insert, table->inserts) {
        EACH (file, (*insert)->files) {
            if (region_holds(t->arena, &known, file->partition)) continue;
            region_add(t->arena, &table->read, &file->partition);
        }
    }
}

bool catalog_begin_insert(Transaction *t, const Table *table, Insert **out, Diag *diag) {
    Object *object = object_of(t, table);
    TRY(check_access(t, object, ACCESS_ADD, diag));
    if (!object->existed) TRY(staging_expect_folder(t->staging, object->folder, diag));
    table = object->table;
    *out = CLONE(t->arena,
                 (Insert){t, object, table_schema(table), table->layout, .era = object->era});
    APPEND(t->arena, &object->inserts, *out);
    return true;
}

const Layout *insert_layout(const Insert *insert) { return &insert->layout; }

Str insert_stage_file(Insert *insert, Values partition) {
    Arena *arena = arena_open(NULL);
    Str prefix = delta_partition_folder(arena, &insert->schema, partition);
    Str path = staging_data_file(insert->transaction->staging, insert->object->folder, prefix);
    arena_close(arena);
    return path;
}

static void settle(Layout *layout, const Layout *settled) {
    if (layout->buckets) return;
    layout->buckets = settled->buckets;
    layout->boundaries = settled->boundaries;
}

void insert_finish(Insert *insert, DataFiles files, const Layout *settled) {
    Object *object = insert->object;
    insert->files = files;
    if (!files.count || insert->era != object->era || !insert->layout.distribution) return;
    settle(&revise(insert->transaction, object)->layout, settled);
    EACH (other, object->inserts) {
        if ((*other)->era == object->era) settle(&(*other)->layout, settled);
    }
}
