// Turns what a transaction did to one table into a Delta commit.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/actions.h"
#include "delta/checkpoint.h"
#include "delta/deletion_vector.h"
#include "delta/history.h"
#include "store/path.h"

static json_t *table_properties(Arena *arena, const Table *table) {
    return properties_from_layout(arena, &table->layout, table->columns);
}

bool table_changes_schema(const Object *table) {
    DeltaSchema old = table_schema(table->opened), new = table_schema(table->now.table);
    return !delta_same_schema(&old, &new);
}

const json_t *table_removed_files(const Object *table) {
    return table->cleared && table->base ? table->base->files : table->removed;
}

// A job that reads a table and fills a new partition may rely on having found that one missing.
static void note_new_partitions(Transaction *t, Object *table, Arena *scratch) {
    if (!table->was_read || table->read.whole) return;
    Region known = region_of(scratch, table->opened->layout.partitions);
    EACH (file, table->now.table->files) {
        if (!region_holds(scratch, &known, file->partition))
            region_add(t->arena, &table->read, &file->partition);
    }
}

static void collect_file_actions(Transaction *t, TableChange *change, Arena *scratch) {
    const Object *object = change->object;
    // A restore keeps some files, which one commit must not both remove and add.
    const json_t *kept = object->now.restored ? table_removed_files(object) : NULL;
    EACH_MEMBER (member, table_removed_files(object)) {
        if (kept && json_find(object->added, member_key(member))) continue;
        json_array_append_new(change->file_actions, delta_remove_action(member_value(member)));
        change->removes = true;
    }
    EACH_MEMBER (member, object->added) {
        json_t *add = member_value(member);
        if (json_find(kept, member_key(member))) continue;
        json_array_append_new(change->file_actions, json_pack("{s:O}", "add", add));
        staging_use_data_file(t->staging, object->folder,
                              percent_decode(scratch, json_get_str(add, "path")));
        change->adds = true;
        change->masks |= delta_vector_of(add) != NULL;
    }
}

// Until now the vectors were inline, so each file has its last one written once.
static MUST_USE bool write_vectors(Transaction *t, const Object *table, Arena *scratch,
                                   Diag *diag) {
    VectorFile file = delta_gather_vectors(scratch, table->added);
    return !file.name.len ||
           staging_write_data_file(t->staging, table->folder, file.name, file.bytes, diag);
}

bool change_collect(Transaction *t, Object *table, TableChange *out, bool *changed, Diag *diag) {
    *out = (TableChange){table, .file_actions = json_owned(t->arena, json_array())};
    *changed = table->existed && !table->now.exists;
    if (!table->now.table) return true;
    Arena *scratch = arena_open(t->arena);
    note_new_partitions(t, table, scratch);
    collect_file_actions(t, out, scratch);
    EACH_JSON (action, t->only_rearranges ? out->file_actions : NULL) {
        json_object_set_new(member_value(json_object_iter(action)), "dataChange", json_false());
    }
    if (table->feed.len) TRY(feed_add_action(t, table, out->file_actions, diag));
    if (out->masks && !table->temporary) TRY(write_vectors(t, table, scratch, diag));
    out->redefines = object_is_new(table) || series_is_new(table) || table_changes_schema(table) ||
                     !json_equal(table_properties(scratch, table->opened),
                                 table_properties(scratch, table->now.table));
    *changed = out->adds || out->removes || out->redefines;
    arena_close(scratch);
    return true;
}

static MUST_USE bool check_access(Transaction *t, const TableChange *change,
                                  const DeltaSnapshot *latest, Diag *diag) {
    Str label = object_label(t->arena, change->object);
    bool adds = change->adds && !change->object->now.dropped;
    bool removes = change->removes && !t->only_rearranges;
    return delta_check_access(latest, removes ? ACCESS_REMOVE : ACCESS_LOG, label, diag) &&
           (!adds ||
            delta_check_access(latest, change->object->gets_new_rows ? ACCESS_ADD : ACCESS_COPY,
                               label, diag));
}

// A renamed table keeps what other engines have noted about it.
static json_t *new_metadata(Arena *arena, const Object *object, const json_t *replaced) {
    json_t *metadata = json_owned(arena, delta_new_metadata(arena, replaced));
    if (object->now.origin) {
        json_object_del(metadata, "configuration");
        json_object_update_missing(metadata, object->now.origin->metadata);
        json_object_del(metadata, "name");
    }
    properties_store(arena, table_properties(arena, object->now.table), metadata);
    return metadata;
}

// Null if another job has changed the same properties.
static json_t *altered_metadata(Arena *arena, const Object *object, json_t *latest) {
    json_t *metadata = json_owned(arena, json_copy(latest));
    json_t *properties = properties_from_metadata(arena, latest);
    if (!properties_merge(arena, properties_from_metadata(arena, object->base->metadata),
                          table_properties(arena, object->opened),
                          table_properties(arena, object->now.table), properties)) {
        return NULL;
    }
    properties_store(arena, properties, metadata);
    return metadata;
}

static MUST_USE bool add_metadata(Transaction *t, TableChange *change, json_t *latest, Diag *diag) {
    const Object *object = change->object;
    bool is_new = object_is_new(object);
    json_t *metadata = is_new ? new_metadata(t->arena, object, latest)
                              : altered_metadata(t->arena, object, latest);
    if (!metadata) return conflict(t, object, "changed the index of", diag);
    DeltaSchema schema = table_schema(object->now.table);
    if (is_new ? !object->now.restored : table_changes_schema(object))
        delta_write_schema(t->arena, &schema, metadata);
    series_store(object, metadata);
    if (!is_new && json_same(metadata, latest)) return true;
    Stamp stamp = object->now.table->stamp;
    stamp.id = stamp_final_id(t, stamp);
    if (is_new || stamp.modified_us != object->opened->stamp.modified_us)
        stamp_store(stamp, metadata);
    json_array_append_new(change->actions, json_pack("{s:O}", "metaData", metadata));
    return true;
}

static void add_protocol(Arena *arena, TableChange *change, json_t *latest) {
    const State *now = &change->object->now;
    json_t *protocol = latest ? latest : json_owned(arena, delta_new_protocol());
    if (now->origin) protocol = delta_join_protocols(arena, protocol, now->origin->protocol);
    if (change->masks || now->table->layout.deletion_vectors)
        protocol = delta_allow_vectors(arena, protocol);
    if (now->table->layout.tracking.feeds) protocol = delta_allow_change_feed(arena, protocol);
    if (protocol != latest)
        json_array_append_new(change->actions, json_pack("{s:O}", "protocol", protocol));
}

static const char *operation_name(const Transaction *t, const TableChange *change) {
    const Object *object = change->object;
    if (t->only_rearranges) return "OPTIMIZE";
    if (object->now.restored) return "RESTORE";
    if (object_is_new(object)) return object->existed ? "REPLACE TABLE" : "CREATE TABLE";
    if (object->authors.count == 1 && object->authors.operation) return object->authors.operation;
    if (change->adds) return "WRITE";
    if (change->removes) return object->cleared ? "TRUNCATE" : "DELETE";
    return table_changes_schema(object) ? "UPDATE SCHEMA" : "SET TBLPROPERTIES";
}

bool change_describe(Transaction *t, TableChange *change, const DeltaSnapshot *latest,
                     const JournalRecord *record, Diag *diag) {
    CommitInfo info = {operation_name(t, change), record->job, record->number,
                       region_is_empty(&change->object->read)};
    change->actions = json_owned(t->arena, json_pack("[o]", delta_commit_info_action(&info)));
    authors_store(t, change->object, delta_find_action(change->actions, "commitInfo"));
    if (latest) TRY(check_access(t, change, latest, diag));
    add_protocol(t->arena, change, latest ? latest->protocol : NULL);
    if (change->redefines) TRY(add_metadata(t, change, latest ? latest->metadata : NULL, diag));
    if (object_is_new(change->object))
        delta_replace_domains(latest, change->object->now.origin, change->actions);
    series_add_action(change->object, latest, change->actions);
    json_array_extend(change->actions, change->file_actions);
    delta_time_commit(latest, change->actions);
    return true;
}

bool change_stage(Transaction *t, TableChange *change, const JournalRecord *record,
                  JournalStep *out, bool *checkpoint_due, Diag *diag) {
    const Object *object = change->object;
    const DeltaSnapshot *latest;
    int64_t version;
    TRY(change_rebase(t, change, &latest, &version, diag));
    *checkpoint_due = latest && object->now.exists && delta_checkpoint_due(latest);
    if (!object->now.exists)
        return staging_drop_step(t->staging, object->folder, record, latest, out, diag);
    TRY(change_describe(t, change, latest, record, diag));
    TRY(staging_commit_step(t->staging, object->folder, version, change->actions, out, diag));
    out->revives = version && !latest;
    out->tolerance = region_is_empty(&object->read) ? AFTER_DATA_CHANGES : AFTER_NONE;
    return true;
}
