// Whether what other jobs and engines did to a table since the snapshot rules out a change to it.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/ending.h"
#include "delta/listing.h"

bool conflict(Transaction *t, const Object *object, const char *done, Diag *diag) {
    Str label = object_label(t->arena, object);
    diag_set(diag, E_CONFLICT, NOWHERE, "conflict: another job has %s %.*s since this one began",
             done, STR_ARG(label));
    diag_hint(diag, "This job changed nothing. Run it again.");
    return false;
}

bool ranges_fit(const Ranges *written, const Ranges *wanted) {
    if (!wanted->boundaries.count) return true;
    TRY(written->column == wanted->column && written->right == wanted->right);
    size_t found = 0;
    EACH (boundary, written->boundaries) {
        if (found == wanted->boundaries.count) break;
        const Value *next = &wanted->boundaries.items[found];
        found += boundary->type.kind == next->type.kind && !value_compare(boundary, next);
    }
    return found == wanted->boundaries.count;
}

// Dropping and creating a table again can bring its log back to the version that the job saw.
static bool dropped_since(const Transaction *t, const Object *object) {
    for (size_t i = 1; i < t->records.count; i++) {
        EACH (step, t->records.items[i].steps) {
            if (step_drops_table(step) && str_equal(step->target, object->folder)) return true;
        }
    }
    return false;
}

// Fails if a later commit's action gives or takes rows in a part that the job read or removed.
static MUST_USE bool check_action(Transaction *t, const Object *object, const json_t *action,
                                  Arena *arena, Diag *diag) {
    json_t *add = json_object_get(action, "add"),
           *body = add ? add : json_object_get(action, "remove");
    if (!body || json_is_false(json_object_get(body, "dataChange"))) return true;
    // A `remove` need not name its partition.
    json_t *known = json_find(object->base->files, delta_file_key(arena, body));
    if (known) body = known;
    if (object->read.whole || !json_object_get(body, "partitionValues"))
        return conflict(t, object, "changed", diag);
    DeltaSchema schema = table_schema(object->opened);
    DataFile file;
    TRY(delta_read_add(arena, &schema, body, object->key.name, &file, diag));
    return !region_holds(arena, &object->read, file.partition) ||
           conflict(t, object, "changed", diag);
}

static bool reads_count(const Transaction *t, const Object *object) {
    return !t->only_rearranges && !region_is_empty(&object->read);
}

// Goes through the commits after `from`. Those of a gap are in `change->latest` already.
static MUST_USE bool check_commits(Transaction *t, TableChange *change, const DeltaLog *log,
                                   int64_t from, int64_t to, Arena *arena, Diag *diag) {
    const Object *object = change->object;
    NumberedFiles commits = numbered_open(log->store, log->folder, to, arena);
    Arena *scratch = arena_open(arena);
    for (int64_t version = from + 1; version <= to; version++, arena_reset(scratch)) {
        json_t *actions;
        if (!delta_next_commit(&commits, version, scratch, &actions, NULL, diag)) {
            TRY(diag->code == E_NOT_FOUND);
            return reads_count(t, object) ? conflict(t, object, "changed", diag)
                                          : delta_load(log, to, t->arena, change->latest, diag);
        }
        if (change->latest->version < version) delta_apply(change->latest, actions);
        EACH_JSON (action, reads_count(t, object) ? actions : NULL)
            TRY(check_action(t, object, action, scratch, diag));
    }
    return true;
}

static MUST_USE bool check_removals(Transaction *t, const Object *object,
                                    const DeltaSnapshot *latest, Diag *diag) {
    EACH_MEMBER (file, table_removed_files(object)) {
        if (!json_find(latest->files, member_key(file)))
            return conflict(t, object, "changed", diag);
    }
    return true;
}

// Rows that fit the old columns also fit them with nullable ones added.
static MUST_USE bool check_definition(Transaction *t, const TableChange *change,
                                      const DeltaSnapshot *latest, Diag *diag) {
    const Object *object = change->object;
    if ((object->now.renamed || t->only_rearranges) &&
        !json_equal(latest->metadata, object->base->metadata)) {
        return conflict(t, object, "changed", diag);
    }
    if (object->now.dropped) return true;
    DeltaSchema seen = table_schema(object->opened), now;
    TRY(delta_read_schema(t->arena, latest->metadata, object_label(t->arena, object), &now, diag));
    bool fits = table_changes_schema(object) ? delta_same_schema(&now, &seen)
                                             : delta_schema_extends(&now, &seen);
    if (!fits) return conflict(t, object, "changed the columns of", diag);
    if (series_was_restarted(object, latest))
        return conflict(t, object, "restarted the IDENTITY of", diag);
    Layout layout =
        properties_layout(t->arena, properties_from_metadata(t->arena, latest->metadata), &now);
    return !change->adds || ranges_fit(&object->opened->layout.ranges, &layout.ranges) ||
           conflict(t, object, "changed the partitions of", diag);
}

// A new table's log is empty, or has ended.
static MUST_USE bool find_start(Transaction *t, const Object *object, const DeltaLog *log,
                                int64_t *next, Diag *diag) {
    bool is_table;
    TRY(delta_find_end(log, t->arena, next, &is_table, diag));
    ++*next;
    return !is_table || conflict(t, object, "created", diag);
}

// An attempt that has lost the race for a record leaves `change->latest` for the next to go on
// from.
static MUST_USE bool follow_log(Transaction *t, TableChange *change, const DeltaLog *log,
                                bool is_in_log, Arena *arena, Diag *diag) {
    const Object *object = change->object;
    int64_t from = (change->latest ?: object->base)->version;
    LogListing listing;
    TRY(delta_list_log(log, arena, &listing, diag));
    if (listing.latest < from || dropped_since(t, object))
        return conflict(t, object, "dropped", diag);
    if (listing.latest == from) return true;
    if (!change->latest) {
        change->latest = NEW(t->arena, DeltaSnapshot);
        if (is_in_log) *change->latest = delta_copy_snapshot(t->arena, object->base);
        TRY(is_in_log || delta_load(log, listing.latest, t->arena, change->latest, diag));
    }
    Diag failure;
    bool ok = check_commits(t, change, log, from, listing.latest, arena, &failure);
    if (delta_protocol_ends_table(change->latest->protocol))
        return conflict(t, object, "dropped", diag);
    TRY(check_definition(t, change, change->latest, diag));
    EACH (checkpoint, listing.checkpoints) change->latest->checkpoint_version = checkpoint->version;
    if (!ok) *diag = failure;
    return ok && check_removals(t, object, change->latest, diag);
}

bool change_rebase(Transaction *t, TableChange *change, const DeltaSnapshot **out, int64_t *next,
                   Diag *diag) {
    const Object *object = change->object;
    DeltaLog log = lake_table_log(&t->lake, t->arena, object->folder);
    *out = NULL;
    if (!object->existed) return find_start(t, object, &log, next, diag);
    bool is_in_log = false, is_latest = false;
    if (object->stored && !change->latest)
        TRY(stored_table_compare(object->stored, &log, &is_in_log, &is_latest, diag));
    if (!is_latest || snapshot_later_step(t, object->folder)) {
        Arena *arena = arena_open(t->arena);
        TRY(follow_log(t, change, &log, is_in_log, arena, diag));
        arena_close(arena);
    }
    *out = change->latest ?: object->base;
    *next = (*out)->version + 1;
    return true;
}
