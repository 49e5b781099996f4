// Turns what a transaction did to one table into a Delta commit, unless another job's conflicts.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/actions.h"
#include "delta/checkpoint.h"
#include "delta/protocol.h"
#include "delta/values.h"

static json_t *table_properties(Arena *arena, const Table *table) {
    return properties_from_layout(arena, &table->layout, table->columns);
}

static bool changes_schema(const Object *object) {
    DeltaSchema old = table_schema(object->opened), new = table_schema(object->table);
    return !delta_same_schema(&old, &new);
}

static void collect_removals(Arena *arena, const Object *object, TableChange *change) {
    if (!object->base || region_is_empty(&object->removed)) return;
    size_t index = 0;  // A Table's files are in the order of the snapshot's.
    EACH_MEMBER (member, object->base->files) {
        if (object->removed.whole ||
            region_holds(arena, &object->removed, object->opened->files.items[index++].partition)) {
            json_array_append_new(change->file_actions, delta_remove_action(member_value(member)));
            change->removes = true;
        }
    }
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

static MUST_USE bool collect_additions(Transaction *t, const Insert *insert, Arena *scratch,
                                       TableChange *change, Diag *diag) {
    EACH (file, insert->files) {
        arena_reset(scratch);
        if (region_holds(scratch, &insert->discarded, file->partition)) continue;
        TRY(delta_check_partition(&insert->schema, file->partition, diag));
        TRY(check_nulls(scratch, insert, file, diag));
        json_array_append_new(change->file_actions,
                              delta_add_action(scratch, &insert->schema, file));
        staging_use_data_file(t->staging, insert->object->folder, file->path);
        change->adds = true;
    }
    return true;
}

bool change_collect(Transaction *t, Object *table, TableChange *out, bool *changed, Diag *diag) {
    *out = (TableChange){table, .file_actions = json_owned(t->arena, json_array())};
    *changed = table->existed;
    if (!table->exists) return true;
    Arena *scratch = arena_open(t->arena);
    table_note_new_partitions(t, table);
    collect_removals(scratch, table, out);
    EACH (insert, table->inserts) TRY(collect_additions(t, *insert, scratch, out, diag));
    out->redefines =
        table->table->created ||
        (table->table != table->opened &&
         (changes_schema(table) || !json_equal(table_properties(scratch, table->opened),
                                               table_properties(scratch, table->table))));
    *changed = out->adds || out->removes || out->redefines;
    arena_close(scratch);
    return true;
}

// Dropping and creating a table again can bring its log back to the version that the job saw.
static bool dropped_since(const Transaction *t, const Object *object) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (step->kind == STEP_DROP && str_equal(step->target, object->folder)) return true;
        }
    }
    return false;
}

// Fails if a file in `files` but not in `others` lies in a part that the job read or removed.
static MUST_USE bool check_files(Transaction *t, const Object *object, const json_t *files,
                                 const json_t *others, Diag *diag) {
    EACH_MEMBER (member, files) {
        if (json_find(others, member_key(member))) continue;
        DataFile file = {0};
        if (!object->removed.whole && !object->read.whole) {
            DeltaSchema schema = table_schema(object->opened);
            TRY(delta_read_add(t->arena, &schema, member_value(member), object->name, &file, diag));
        }
        if (region_holds(t->arena, &object->removed, file.partition) ||
            region_holds(t->arena, &object->read, file.partition)) {
            return conflict(t, object, "changed", diag);
        }
    }
    return true;
}

// Rows that fit the old columns also fit them with nullable ones added.
static MUST_USE bool check_schema(Transaction *t, const Object *object, const DeltaSnapshot *latest,
                                  Diag *diag) {
    if (object->dropped) return true;
    DeltaSchema seen = table_schema(object->opened), now;
    TRY(delta_read_schema(t->arena, latest->metadata, object_label(t->arena, object), &now, diag));
    bool fits =
        changes_schema(object) ? delta_same_schema(&now, &seen) : delta_schema_extends(&now, &seen);
    return fits || conflict(t, object, "changed the columns of", diag);
}

static bool is_blind(const Object *object) {
    return region_is_empty(&object->read) && region_is_empty(&object->removed);
}

// Gives the version that the change will follow; null if the table is new.
static MUST_USE bool rebase(Transaction *t, const Object *object, const DeltaSnapshot **out,
                            Diag *diag) {
    DeltaLog log = lake_table_log(&t->lake, t->arena, object->folder);
    int64_t version;
    TRY(delta_latest_version(&log, t->arena, &version, diag));
    *out = object->base;
    if (!object->existed) return version == NO_VERSION || conflict(t, object, "created", diag);
    if (version < object->base->version || dropped_since(t, object)) {
        return conflict(t, object, "dropped", diag);
    }
    if (version == object->base->version) return true;
    DeltaSnapshot *latest = NEW(t->arena, DeltaSnapshot);
    TRY(delta_load(&log, version, t->arena, latest, diag) && check_schema(t, object, latest, diag));
    *out = latest;
    return is_blind(object) || (check_files(t, object, latest->files, object->base->files, diag) &&
                                check_files(t, object, object->base->files, latest->files, diag));
}

static MUST_USE bool check_access(Transaction *t, const TableChange *change,
                                  const DeltaSnapshot *latest, Diag *diag) {
    Str label = object_label(t->arena, change->object);
    bool adds = change->adds && !change->object->dropped;
    return delta_check_access(latest, change->removes ? ACCESS_REMOVE : ACCESS_LOG, label, diag) &&
           (!adds || delta_check_access(latest, ACCESS_ADD, label, diag));
}

static MUST_USE bool add_metadata(Transaction *t, const Object *object, const DeltaSnapshot *latest,
                                  json_t *actions, Diag *diag) {
    Arena *arena = t->arena;
    const Table *table = object->table;
    json_t *old = latest ? latest->metadata : NULL, *properties = table_properties(arena, table);
    json_t *metadata =
        json_owned(arena, table->created ? delta_new_metadata(arena, old) : json_copy(old));
    if (!table->created) {
        assert(object->base);
        const json_t *after = properties, *before = table_properties(arena, object->opened);
        const json_t *stored = properties_from_metadata(arena, object->base->metadata);
        properties = properties_from_metadata(arena, old);
        if (!properties_merge(arena, stored, before, after, properties)) {
            return conflict(t, object, "changed the index of", diag);
        }
    }
    properties_store(arena, properties, metadata);
    DeltaSchema schema = table_schema(table);
    if (table->created || changes_schema(object)) delta_write_schema(arena, &schema, metadata);
    if (!json_same(metadata, old)) {
        json_array_append_new(actions, json_pack("{s:O}", "metaData", metadata));
    }
    return true;
}

static const char *operation_name(const TableChange *change) {
    const Object *object = change->object;
    if (object->table->created) return object->existed ? "REPLACE TABLE" : "CREATE TABLE";
    if (change->adds) return "WRITE";
    if (change->removes) return object->removed.whole ? "TRUNCATE" : "DELETE";
    return changes_schema(object) ? "UPDATE SCHEMA" : "SET TBLPROPERTIES";
}

bool change_stage(Transaction *t, const TableChange *change, const Record *record, Step *out,
                  bool *checkpoint_due, Diag *diag) {
    const Object *object = change->object;
    const DeltaSnapshot *latest;
    TRY(rebase(t, object, &latest, diag));
    int64_t version = latest ? latest->version + 1 : 0;
    *checkpoint_due = latest && object->exists && delta_checkpoint_due(latest);
    if (!object->exists) return staging_drop_step(t->staging, object->folder, version, out, diag);

    CommitInfo info = {operation_name(change), record->job, record->number, is_blind(object)};
    json_t *actions = json_owned(t->arena, json_pack("[o]", delta_commit_info_action(&info)));
    if (latest) {
        TRY(check_access(t, change, latest, diag));
    } else {
        json_array_append_new(actions, json_pack("{s:o}", "protocol", delta_new_protocol()));
    }
    if (change->redefines) TRY(add_metadata(t, object, latest, actions, diag));
    json_array_extend(actions, change->file_actions);
    TRY(staging_commit_step(t->staging, object->folder, version, actions, out, diag));
    out->tolerance = info.blind_append ? AFTER_DATA_CHANGES : AFTER_NONE;
    return true;
}
