// Changes to the files that a table has: removing, masking, handing them to another table, and
// taking them back.
#include <roaring/roaring.h>

#include "catalog/internal.h"
#include "catalog/past.h"
#include "delta/actions.h"
#include "delta/deletion_vector.h"
#include "delta/paths.h"
#include "store/path.h"

bool table_deleted_rows(Store *store, const Table *table, const DataFile *file, Arena *arena,
                        roaring_bitmap_t **out, Diag *diag) {
    return delta_read_vector(store, table->folder, file, arena, out, diag);
}

bool catalog_remove_file(Transaction *t, const Table *table, const DataFile *file, Diag *diag) {
    Object *object = table_object(t, table);
    if (!object->pending || !object->pending->removed) {
        TRY(table_check_access(t, object, ACCESS_REMOVE, diag));
        object_touch(t, object)->removed = json_owned(t->statement, json_object());
    }
    json_put(object->pending->removed, delta_file_key(t->statement, file->add), json_true());
    region_add(t->arena, &object->read, &file->partition);
    return true;
}

static Insert *arrivals_of(Transaction *t, Object *object) {
    Pending *pending = object_touch(t, object);
    if (!pending->arrivals) pending->arrivals = insert_open(t, object);
    return pending->arrivals;
}

// Adds a file with the rows of `file`, but for those that are `deleted`, under the path it has.
static void receive(Transaction *t, Object *object, DataFile file,
                    const roaring_bitmap_t *deleted) {
    Insert *arrivals = arrivals_of(t, object);
    if (!roaring_bitmap_is_empty(deleted)) {
        Arena *scratch = arena_open(t->statement);
        DeltaSchema schema = table_schema(object->now.table);
        delta_mask_add(scratch, &schema, &file, delta_inline_vector(scratch, deleted));
        arena_close(scratch);
    }
    APPEND(t->statement, &arrivals->files, file);
}

bool catalog_mask_file(Transaction *t, const Table *table, const DataFile *file,
                       const roaring_bitmap_t *deleted, Diag *diag) {
    assert(file->rows >= 0);
    int64_t count = (int64_t)roaring_bitmap_get_cardinality(deleted);
    if (count == file->deleted_rows) return true;
    TRY(catalog_remove_file(t, table, file, diag));
    if (count == file->rows) return true;
    DataFile masked = *file;
    masked.add = json_owned(t->statement, delta_copy_add(file->add));
    receive(t, table_object(t, table), masked, deleted);
    return true;
}

// The link gets a new name, since the folder may still hold the old one from an earlier move.
static MUST_USE bool link_file(Transaction *t, const Table *table, const DataFile *file, Object *to,
                               Diag *diag) {
    Arena *arena = t->statement;
    roaring_bitmap_t *deleted;
    TRY(runtime_check(t->lake.runtime, diag));
    TRY(table_deleted_rows(t->lake.store, table, file, arena, &deleted, diag));
    if (file->deleted_rows && file->rows < 0) {
        return FAIL(diag, E_CORRUPT, NOWHERE, "%.*s/%.*s has a deletion vector but no row count",
                    STR_ARG(table->folder), STR_ARG(file->path));
    }
    DataFile moved = *file;
    Str prefix = str_slice(file->path, 0, file->path.len - path_name(file->path).len);
    Str source;
    TRY(delta_file_path(t->lake.store, table->folder, file->add, arena, &source, diag) &&
        staging_link(t->staging, source, to->folder, prefix, &moved.path, diag));
    moved.add = json_owned(arena, delta_copy_add(file->add));
    delta_set_path(arena, moved.add, moved.path);
    if (moved.range.len) delta_set_range(moved.add, moved.range);
    receive(t, to, moved, deleted);
    return true;
}

static MUST_USE bool check_storage(const Table *from, const Table *to, Diag *diag) {
    for (size_t i = 0; i < from->columns.count; i++) {
        if (storage_fits(from->columns.items[i].storage, to->columns.items[i].storage)) continue;
        diag_set(diag, E_UNSUPPORTED, NOWHERE,
                 "cannot move files from %.*s to %.*s: column %s is stored otherwise, by "
                 "columnMapping, typeWidening or timestampNtz",
                 STR_ARG(from->name.table), STR_ARG(to->name.table),
                 diag_show(from->columns.items[i].name).text);
        diag_hint(diag, "Copy the rows with INSERT.");
        return false;
    }
    return true;
}

static bool same_order(Key a, Key b) {
    TRY(a.count == b.count);
    for (size_t i = 0; i < a.count; i++)
        TRY(a.items[i].column == b.items[i].column &&
            a.items[i].descending == b.items[i].descending);
    return true;
}

// A bucket tag also says that the rows are in the table's clustered order.
static DataFile *fit_tags(Arena *arena, const Table *table, const DataFile *file, const Table *to) {
    DataFile *fitted = arena_copy(arena, file, sizeof *file);
    if (!to->layout.clustered.count || same_order(table->layout.clustered, to->layout.clustered))
        return fitted;
    fitted->layout_id = 0;
    fitted->add = json_owned(arena, json_deep_copy(file->add));
    json_object_del(json_object_get(fitted->add, "tags"), "tarn.layout");
    json_object_del(json_object_get(fitted->add, "tags"), "tarn.buckets");
    return fitted;
}

bool catalog_move_file(Transaction *t, const Table *table, const DataFile *file, const Table *to,
                       Diag *diag) {
    Object *target = table_object(t, to);
    bool is_first = !target->pending || !target->pending->arrivals;
    if (is_first) {
        TRY(table_check_access(t, target, ACCESS_ADD, diag));
        TRY(check_storage(table, to, diag));
        target->gets_new_rows = true;
        watcher_tell(t->watcher, TABLE_SWITCHED, table->name, to->name);
    }
    return catalog_remove_file(t, table, file, diag) &&
           link_file(t, table, fit_tags(t->statement, table, file, to), target, diag);
}

bool catalog_rename_table(Transaction *t, const Table *table, ObjectName to, Diag *diag) {
    Object *source = table_object(t, table), *target;
    assert(!source->pending);
    watcher_tell(t->watcher, TABLE_RENAMED, table->name, to);
    TRY(table_check_access(t, source, ACCESS_LOG, diag));
    State old = source->now;
    bool is_stored = !object_is_new(source);
    Table renamed = *old.table;
    renamed.files = (DataFiles){0};
    renamed.stamp.modified_us = stamp_now_us();
    TRY(object_drop(t, source, diag) && table_create(t, to, renamed, &target, diag));
    source->now.renamed |= is_stored;
    target->now.series = old.series;
    target->now.origin = is_stored ? source->base : old.origin;
    EACH (file, old.table->files) TRY(link_file(t, old.table, file, target, diag));
    return true;
}

static int64_t steps_in(const json_t *progress) {
    bool is_series = str_is(json_get_str(progress, "appId"), IDENTITY_APPLICATION);
    return is_series ? json_get_integer(progress, "version") : 0;
}

// The most steps that the table's IDENTITY has had since, or before any TRUNCATE since.
static int64_t most_identity_steps(const PastTable *past, const DeltaSnapshot *current) {
    int64_t most = steps_in(json_object_get(past->snapshot->transactions, IDENTITY_APPLICATION));
    if (current)
        most = MAX(most, steps_in(json_object_get(current->transactions, IDENTITY_APPLICATION)));
    EACH (commit, past->commits) {
        EACH_JSON (action, commit->version > past->snapshot->version ? commit->actions : NULL)
            most = MAX(most, steps_in(json_object_get(action, "txn")));
    }
    return most;
}

// The file is in the table's folder already, and so is its deletion vector.
static void take_back(Transaction *t, Object *object, DataFile file) {
    json_t *vector = delta_vector_of(file.add);
    file.add = json_owned(t->statement, delta_copy_add(file.add));
    if (vector) json_object_set_new(file.add, "deletionVector", json_deep_copy(vector));
    Insert *arrivals = arrivals_of(t, object);
    APPEND(t->statement, &arrivals->files, file);
}

// Without locks, a vacuum may at any time remove a file that it once found needless.
static bool can_take_back(Transaction *t, const PastTable *past, const Object *object,
                          const DataFile *file) {
    TRY(str_equal(past->table.folder, object->folder));
    return !lake_in_bucket(&t->lake) ||
           (object->base &&
            json_find(object->base->files, delta_file_key(t->statement, file->add)));
}

// The series is a new one, so a running insert that has drawn on the old one conflicts.
bool catalog_restore_table(Transaction *t, ObjectName name, const PastTable *past, Diag *diag) {
    Object *object;
    Table table = past->table;
    table.files = (DataFiles){0};
    table.stamp = (Stamp){0};
    TRY(object_find(t, name, &object, diag) ? object_drop(t, object, diag)
                                            : diag->code == E_UNKNOWN_OBJECT);
    TRY(table_create(t, name, table, &object, diag));
    if (object->base && object->base->metadata) {
        Table *kept = arena_copy(t->arena, object->now.table, sizeof *kept);
        kept->stamp = stamp_from_metadata(object->base->metadata);
        kept->stamp.modified_us = stamp_now_us();
        object->now.table = kept;
    }
    object->now.series = series_new(t);
    object->now.origin = past->snapshot;
    object->now.restored = true;
    int64_t steps = most_identity_steps(past, object->base);
    if (steps > 0) TRY(catalog_skip_identity(t, object->now.table, steps, diag));
    EACH (file, past->table.files) {
        if (can_take_back(t, past, object, file)) {
            take_back(t, object, *file);
        } else {
            TRY(link_file(t, &past->table, file, object, diag));
        }
    }
    return true;
}
