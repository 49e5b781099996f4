// Whether what other jobs and engines did to a table since the snapshot rules out a change to it.
#include "catalog/internal.h"
#include "catalog/properties.h"
#include "delta/actions.h"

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
            if (step->kind == STEP_DROP && str_equal(step->target, object->folder)) return true;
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

static MUST_USE bool check_reads(Transaction *t, const Object *object, const DeltaLog *log,
                                 int64_t latest, Diag *diag) {
    Arena *scratch = arena_open(t->arena);
    for (int64_t version = object->base->version + 1; version <= latest; version++) {
        json_t *actions;
        arena_reset(scratch);
        if (!delta_read_commit(log, version, scratch, &actions, diag)) {
            return diag->code == E_NOT_FOUND && conflict(t, object, "changed", diag);
        }
        EACH_JSON (action, actions) TRY(check_action(t, object, action, scratch, diag));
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

bool change_rebase(Transaction *t, const TableChange *change, const DeltaSnapshot **out,
                   Diag *diag) {
    const Object *object = change->object;
    DeltaLog log = lake_table_log(&t->lake, t->arena, object->folder);
    bool unchanged = false;
    *out = object->base;
    if (object->stored) TRY(stored_table_is_latest(object->stored, &log, &unchanged, diag));
    if (unchanged) return true;
    int64_t version;
    TRY(delta_latest_version(&log, t->arena, &version, diag));
    if (!object->existed) return version == NO_VERSION || conflict(t, object, "created", diag);
    if (version < object->base->version || dropped_since(t, object)) {
        return conflict(t, object, "dropped", diag);
    }
    if (version == object->base->version) return true;
    DeltaSnapshot *latest = NEW(t->arena, DeltaSnapshot);
    TRY(delta_load(&log, version, t->arena, latest, diag) &&
        check_definition(t, change, latest, diag));
    *out = latest;
    if (!t->only_rearranges && !region_is_empty(&object->read))
        TRY(check_reads(t, object, &log, version, diag));
    return check_removals(t, object, latest, diag);
}
