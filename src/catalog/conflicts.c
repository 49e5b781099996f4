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

// Fails if a file in `files` but not in `others` lies in a part that the job read or removed.
static MUST_USE bool check_files(Transaction *t, const Object *object, const json_t *files,
                                 const json_t *others, Diag *diag) {
    EACH_MEMBER (member, files) {
        if (json_find(others, member_key(member))) continue;
        DataFile file = {0};
        if (!object->read.whole) {
            DeltaSchema schema = table_schema(object->opened);
            TRY(delta_read_add(t->arena, &schema, member_value(member), object->key.name, &file,
                               diag));
        }
        if (region_holds(t->arena, &object->read, file.partition))
            return conflict(t, object, "changed", diag);
    }
    return true;
}

// Rows that fit the old columns also fit them with nullable ones added.
static MUST_USE bool check_definition(Transaction *t, const TableChange *change,
                                      const DeltaSnapshot *latest, Diag *diag) {
    const Object *object = change->object;
    if (object->now.renamed && !json_equal(latest->metadata, object->base->metadata)) {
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
    return region_is_empty(&object->read) ||
           (check_files(t, object, latest->files, object->base->files, diag) &&
            check_files(t, object, object->base->files, latest->files, diag));
}
