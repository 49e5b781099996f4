#include "catalog/past.h"

#include <inttypes.h>

#include "catalog/internal.h"
#include "catalog/lease.h"
#include "convert/calendar.h"
#include "delta/ending.h"
#include "delta/paths.h"

// The log of a table that has or had the name.
typedef struct {
    ObjectName name;
    Str folder;
    DeltaLog log;
    int64_t last_version;
    const DatedRecord *dropped_by;
} Life;

typedef struct {
    Transaction *transaction;
    ObjectName name;
    When when;
    Arena *arena;
    PastTable *out;
    Diag *diag;
} Search;

static const char *time_text(Arena *arena, int64_t us) {
    Civil c = civil_from_timestamp(MAX(MIN(us, LAST_TIMESTAMP_US), FIRST_TIMESTAMP_US));
    return str_format(arena, "%04d-%02d-%02d %02d:%02d:%02d.%03d", c.year, c.month, c.day, c.hour,
                      c.minute, c.second, c.microsecond / 1000)
        .ptr;
}

static MUST_USE bool read_records(Transaction *t, Arena *arena, DatedRecords *out, Diag *diag) {
    TRY(records_read(&t->lake, arena, out, diag));
    while (out->count && out->items[out->count - 1].number > t->records.items[0].number)
        out->count--;
    return true;
}

bool transaction_records(Transaction *t, Arena *arena, DatedRecords *out, Diag *diag) {
    Arena *lock = arena_open(NULL);
    bool ok = transaction_keep_history(t, diag) && snapshot_hold(t, lock, diag) &&
              read_records(t, arena, out, diag);
    arena_close(lock);
    return ok;
}

static bool same_name(ObjectName a, ObjectName b) {
    return str_equal_fold(a.table, b.table) && str_equal_fold(a.schema, b.schema) &&
           str_equal_fold(a.database, b.database);
}

// Takes the first table to be dropped after the time, or with no time the last one.
static MUST_USE bool find_dropped(Search *s, Life *life) {
    const Lake *lake = &s->transaction->lake;
    DatedRecords records;
    TRY(read_records(s->transaction, s->arena, &records, s->diag));
    for (size_t i = records.count; i--;) {
        const DatedRecord *record = &records.items[i];
        bool is_over = s->when.kind != WHEN_TIME || record->time_us <= s->when.value;
        EACH (step, record->steps) {
            if (!step_drops_table(step) || (is_over && life->folder.len)) continue;
            ObjectName name = folder_table_name(s->arena, step->target);
            if (!same_name(name, s->name)) continue;
            DeltaLog log = lake_table_log(lake, s->arena, step->target);
            if (step->kind == STEP_DROP) log.folder = step->held;
            int64_t earliest;
            TRY(delta_earliest_version(&log, s->arena, &earliest, s->diag));
            if (record->undone || earliest == NO_VERSION || earliest >= step->version) continue;
            *life = (Life){name, step->target, log, step->version - 1, record};
        }
    }
    return true;
}

static MUST_USE bool read_commits(Search *s, const Life *life) {
    DeltaCommits *commits = &s->out->commits;
    TRY(delta_read_history(&life->log, s->arena, commits, s->diag));
    while (commits->count && commits->items[commits->count - 1].version > life->last_version)
        commits->count--;
    return true;
}

static int64_t version_at(DeltaCommits commits, int64_t time_us) {
    int64_t version = NO_VERSION;
    EACH (commit, commits) {
        if (commit->time_us <= time_us) version = commit->version;
    }
    return version;
}

static MUST_USE bool no_such_version(Search *s, const Life *life, int64_t earliest) {
    Str label = object_text(s->arena, life->name);
    if (s->when.kind == WHEN_VERSION) {
        diag_set(s->diag, E_NO_SUCH_VERSION, NOWHERE,
                 "cannot find version %" PRId64 " of %.*s: its log has versions %" PRId64
                 " to %" PRId64,
                 s->when.value, STR_ARG(label), earliest, life->last_version);
    } else {
        diag_set(s->diag, E_NO_SUCH_VERSION, NOWHERE, "cannot find a version of %.*s as of %s UTC",
                 STR_ARG(label), time_text(s->arena, s->when.value));
    }
    diag_hint(s->diag, "`tarn history` lists a table's versions and their times.");
    return false;
}

static MUST_USE bool choose_version(Search *s, const Life *life, int64_t *out) {
    int64_t earliest, value = s->when.value;
    TRY(delta_earliest_version(&life->log, s->arena, &earliest, s->diag));
    switch (s->when.kind) {
    case WHEN_LAST: *out = life->last_version; break;
    case WHEN_EARLIEST: *out = earliest; break;
    case WHEN_VERSION: *out = value; break;
    case WHEN_TIME:
        *out = life->dropped_by && life->dropped_by->time_us <= value
                   ? NO_VERSION
                   : version_at(s->out->commits, value);
    }
    return (*out >= MAX(earliest, 0) && *out <= life->last_version) ||
           no_such_version(s, life, earliest);
}

static MUST_USE bool load_version(Search *s, const Life *life) {
    int64_t version = NO_VERSION;
    StoredTable *stored = NEW(s->arena, StoredTable);
    *stored = stored_table_open(s->arena);
    PastTable *out = s->out;
    TRY(choose_version(s, life, &version));
    TRY(delta_load(&life->log, version, stored->arena, &stored->snapshot, s->diag));
    // After a vacuum, the log of a table that has been made again may start with its ending.
    if (s->when.kind == WHEN_EARLIEST && delta_protocol_ends_table(stored->snapshot.protocol))
        TRY(delta_load(&life->log, version + 1, stored->arena, &stored->snapshot, s->diag));
    TRY(stored_table_read(stored, object_text(s->arena, life->name), &out->table, s->diag));
    out->table.name = life->name;
    out->table.folder = life->folder;
    table_add_partitions_of_files(s->arena, &out->table);
    out->snapshot = &stored->snapshot;
    out->dropped_by = life->dropped_by ? life->dropped_by->number : 0;
    return true;
}

// `object` is the snapshot's table of that name, or null.
static MUST_USE bool search(Search *s, const Object *object, bool with_commits) {
    Life life = {0};
    bool by_time = s->when.kind == WHEN_TIME;
    if (object) {
        life = (Life){object_name(object), object->folder, .last_version = object->base->version};
        TRY(snapshot_log(s->transaction, object, s->arena, &life.log, s->diag));
        if (with_commits || by_time) TRY(read_commits(s, &life));
        if (!by_time || version_at(s->out->commits, s->when.value) != NO_VERSION)
            return load_version(s, &life);
    }
    TRY(find_dropped(s, &life));
    if (!life.folder.len) {
        Str label = object_text(s->arena, s->name);
        return FAIL(s->diag, E_UNKNOWN_OBJECT, NOWHERE, "%.*s does not exist", STR_ARG(label));
    }
    if (life.dropped_by && (with_commits || by_time)) TRY(read_commits(s, &life));
    return load_version(s, &life);
}

static MUST_USE bool find_stored(Transaction *t, ObjectName name, Object **out, Diag *diag) {
    bool found = object_find(t, name, out, diag);
    TRY(found || diag->code == E_UNKNOWN_OBJECT);
    if (!found || !(*out)->existed) *out = NULL;
    return !*out || (*out)->base || snapshot_load(t, *out, diag);
}

bool catalog_open_past(Transaction *t, ObjectName name, When when, bool with_commits, Arena *arena,
                       PastTable *out, Diag *diag) {
    Object *object;
    *out = (PastTable){0};
    TRY(transaction_keep_history(t, diag) && find_stored(t, name, &object, diag));
    Arena *lock = arena_open(NULL);
    bool ok = snapshot_hold(t, lock, diag) &&
              search(&(Search){t, name, when, arena, out, diag}, object, with_commits);
    arena_close(lock);
    return ok;
}

static MUST_USE bool add_paths(Store *store, Str table_folder, const json_t *add, Arena *arena,
                               Strs *paths, Diag *diag) {
    Str vector;
    TRY(delta_file_path(store, table_folder, add, arena, PUSH(arena, paths), diag) &&
        delta_vector_path(store, table_folder, add, arena, &vector, diag));
    if (vector.len) APPEND(arena, paths, vector);
    return true;
}

bool past_check_files(Transaction *t, const PastTable *past, Arena *arena, Diag *diag) {
    const Table *table = &past->table;
    Strs paths = {0};
    EACH (file, table->files)
        TRY(add_paths(t->lake.store, table->folder, file->add, arena, &paths, diag));
    Entry *entries = NEW_ARRAY(arena, Entry, paths.count);
    TRY(store_stat_files(t->lake.store, paths, entries, diag));
    for (size_t i = 0; i < paths.count; i++) {
        if (entries[i].kind == ENTRY_FILE) continue;
        Str label = object_text(arena, table->name);
        diag_set(diag, E_NO_SUCH_VERSION, NOWHERE,
                 "cannot read version %" PRId64 " of %.*s: its file %.*s has been vacuumed",
                 past->snapshot->version, STR_ARG(label), STR_ARG(paths.items[i]));
        diag_hint(diag, "A vacuum keeps only the versions within its --retain-hours.");
        return false;
    }
    return true;
}

PastTable past_of_table(const Transaction *t, const Table *table) {
    return (PastTable){*table, .snapshot = table_object(t, table)->base};
}
