// Works out which files a table's kept versions and its change feed need.
#include <stdlib.h>

#include "catalog/properties.h"
#include "convert/calendar.h"
#include "delta/deletion_vector.h"
#include "delta/ending.h"
#include "delta/history.h"
#include "delta/paths.h"
#include "delta/protocol.h"
#include "store/path.h"
#include "upkeep/log_files.h"
#include "upkeep/sweep.h"

typedef struct {
    Sweep *sweep;
    TableFolder *folder;
    DeltaLog log;
    Arena *arena;
    DeltaCommits commits;
    int64_t own_limit_us;  // The table itself asks to keep what is later.
} Reading;

// "interval 2 weeks 3 days". What is not understood counts as for ever.
static int64_t interval_us(Arena *arena, Str text) {
    static const struct {
        const char *name;
        int64_t us;
    } units[] = {{"week", 7 * DAY_US},  {"day", DAY_US},       {"hour", HOUR_US},
                 {"minute", MINUTE_US}, {"second", SECOND_US}, {"millisecond", 1000}};
    const char *rest = str_to_c(arena, text);
    double total = 0;
    for (rest += strcspn(rest, "0123456789"); *rest; rest += strspn(rest, "sS ")) {
        char *end;
        double count = strtod(rest, &end);
        size_t i = 0;
        end += strspn(end, " ");
        while (i < COUNT_OF(units) && strncasecmp(end, units[i].name, strlen(units[i].name)) != 0)
            i++;
        if (i == COUNT_OF(units)) return LAST_TIMESTAMP_US;
        total += count * (double)units[i].us;
        rest = end + strlen(units[i].name);
    }
    return total >= 0 && total < (double)LAST_TIMESTAMP_US ? (int64_t)total : LAST_TIMESTAMP_US;
}

// The time from which the property asks to keep things; INT64_MAX if it is not set.
static int64_t property_limit_us(const Reading *r, const json_t *metadata, const char *key) {
    Str text = delta_property(metadata, key);
    return text.len ? r->sweep->options->now_us - interval_us(r->arena, text) : INT64_MAX;
}

// An absolute path may lead into a table's folder in ways that don't show, so its name counts. So
// may one through a folder whose name ends with a dot, since Azure lists that without the dot.
static void note_absolute(Reading *r, Str uri) {
    Str inner;
    if (!delta_inner_path(r->arena, uri, &inner) || memmem(inner.ptr, inner.len, "./", 2))
        json_put(r->sweep->needed, path_name(delta_decode_uri(r->arena, uri)), json_true());
}

typedef bool PathFinder(Store *store, Str folder, const json_t *body, Arena *arena, Str *out,
                        Diag *diag);

static MUST_USE bool note_path(Reading *r, json_t *set, const json_t *body, PathFinder *find) {
    Diag *diag = r->sweep->diag;
    Str path;
    if (!find(r->log.store, r->folder->path, body, r->arena, &path, diag))
        return diag->code == E_UNSUPPORTED || diag->code == E_BAD_PATH;
    if (path.len && (set == r->sweep->needed || path_within(path, r->folder->path)))
        json_put(set, path, json_true());
    return true;
}

// A clone has its own deletion vectors for data files that may be out of reach.
static MUST_USE bool note(Reading *r, json_t *set, const json_t *body) {
    if (!body) return true;
    TRY(note_path(r, set, body, delta_file_path) && note_path(r, set, body, delta_vector_path));
    if (set != r->sweep->needed) return true;
    const json_t *vector = delta_vector_of(body);
    note_absolute(r, json_get_str(body, "path"));
    if (str_is(json_get_str(vector, "storageType"), "p"))
        note_absolute(r, json_get_str(vector, "pathOrInlineDv"));
    return true;
}

static MUST_USE bool note_all(Reading *r, json_t *set, const json_t *bodies) {
    EACH_MEMBER (member, bodies) TRY(note(r, set, member_value(member)));
    return true;
}

static MUST_USE bool note_actions(Reading *r, json_t *set, const DeltaCommit *commit,
                                  const char *kind) {
    EACH_JSON (action, commit->actions) TRY(note(r, set, json_object_get(action, kind)));
    return true;
}

static MUST_USE bool note_named(Reading *r, DeltaSnapshot *latest) {
    json_t *named = r->sweep->named;
    TRY(delta_load_tombstones(&r->log, latest, r->arena, r->sweep->diag) &&
        note_all(r, named, latest->files) && note_all(r, named, latest->tombstones));
    EACH (commit, r->commits)
        TRY(note_actions(r, named, commit, "remove") && note_actions(r, named, commit, "cdc"));
    return true;
}

// tarn's own commits go by their place in the journal, which no clock can upset.
static bool is_recent(const Reading *r, const DeltaCommit *commit) {
    const Sweep *s = r->sweep;
    const DatedRecord *record = records_find_commit(s->records, commit->info);
    // Without a lock, jobs go on committing while the log is read.
    bool is_newer = lake_in_bucket(s->lake) && s->records.count &&
                    json_get_integer(commit->info, "tarnCommit") >
                        s->records.items[s->records.count - 1].number;
    return is_newer || commit->time_us >= r->own_limit_us ||
           (record ? record->number > s->horizon.record : commit->time_us >= s->horizon.time_us);
}

// The version that was the latest at the horizon.
static int64_t first_kept_version(const Reading *r, int64_t latest) {
    EACH (commit, r->commits) {
        if (is_recent(r, commit)) return commit->version - 1;
    }
    return latest;
}

// The lake's version from which CHANGETABLE may be asked; INT64_MAX if the table is not tracked.
static int64_t tracked_since(Arena *arena, const json_t *metadata) {
    if (!metadata) return INT64_MAX;
    const json_t *properties = properties_from_metadata(arena, metadata);
    Tracking tracking = properties_layout(arena, properties, &(DeltaSchema){0}).tracking;
    return tracking.key.count ? tracking.since : INT64_MAX;
}

// Nothing says how far its readers have come, so a tracked table keeps all that its feed reads.
// Lowers `*first_entry` to the commit at which they stop.
static MUST_USE bool note_feed(Reading *r, int64_t since, int64_t *first_entry) {
    json_t *needed = r->sweep->needed;
    for (size_t i = since == INT64_MAX ? 0 : r->commits.count; i--;) {
        const DeltaCommit *commit = &r->commits.items[i];
        int64_t own = json_get_integer(commit->info, "tarnCommit");
        *first_entry = MIN(*first_entry, commit->version);
        if (own && own <= since) break;
        TRY(note_actions(r, needed, commit, "cdc"));
        EACH_JSON (action, delta_find_action(commit->actions, "cdc") ? NULL : commit->actions) {
            const json_t *body =
                json_object_get(action, "add") ?: json_object_get(action, "remove");
            if (json_is_true(json_object_get(body, "dataChange"))) TRY(note(r, needed, body));
        }
    }
    return true;
}

// `*first_entry` is the oldest version that the log must still give.
static MUST_USE bool note_needed(Reading *r, const DeltaSnapshot *latest, int64_t *first_entry) {
    Sweep *s = r->sweep;
    int64_t earliest, first = first_kept_version(r, latest->version);
    DeltaSnapshot oldest = *latest;
    TRY(delta_earliest_version(&r->log, r->arena, &earliest, s->diag));
    *first_entry = MAX(first, earliest);
    if (*first_entry < latest->version)
        TRY(delta_load(&r->log, *first_entry, r->arena, &oldest, s->diag));
    TRY(note_all(r, s->needed, oldest.files) && note_all(r, s->needed, latest->files));
    // The log no longer reaches back to the horizon, but a reader from then may still be running.
    if (first < earliest) TRY(note_all(r, s->needed, latest->tombstones));
    int64_t since = tracked_since(r->arena, oldest.metadata);
    EACH (commit, r->commits) {
        if (commit->version <= first) continue;
        TRY(note_actions(r, s->needed, commit, "add") && note_actions(r, s->needed, commit, "cdc"));
        int64_t later = tracked_since(r->arena, delta_find_action(commit->actions, "metaData"));
        since = MIN(since, later);
    }
    return note_feed(r, since, first_entry);
}

// The log keeps the checkpoint that `first_entry` is read from, and all that follows it.
static MUST_USE bool first_kept_entry(Reading *r, const json_t *metadata, int64_t first_entry,
                                      int64_t *out) {
    Diag *diag = r->sweep->diag;
    int64_t limit_us = property_limit_us(r, metadata, "delta.logRetentionDuration"), pointer;
    DeltaSnapshot oldest;
    *out = 0;
    if (str_equal_fold(delta_property(metadata, "delta.enableExpiredLogCleanup"), STR("false")))
        return true;
    EACH (commit, r->commits) {
        if (commit->time_us >= limit_us) first_entry = MIN(first_entry, commit->version);
    }
    if (!delta_load(&r->log, first_entry, r->arena, &oldest, diag) ||
        !log_last_checkpoint(&r->log, r->arena, &pointer, diag))
        return diag->code == E_CORRUPT;
    if (pointer == NO_VERSION || pointer >= oldest.checkpoint_version)
        *out = oldest.checkpoint_version;
    return true;
}

static MUST_USE bool note_expired(Reading *r, const json_t *metadata, int64_t first_entry) {
    Sweep *s = r->sweep;
    int64_t kept;
    // Its writer may have died before it synced what now makes other files needless.
    TRY(s->options->dry_run || store_sync_folder(r->log.store, r->log.folder, 0, s->diag));
    return first_kept_entry(r, metadata, first_entry, &kept) &&
           log_files_below(&r->log, kept, s->arena, &r->folder->expired, s->diag);
}

// A log that can't be read may have been dropped for that very reason. Its commits then count for
// nothing, once the drop has expired.
static bool ended_long_ago(Reading *r, const DeltaSnapshot *latest) {
    DeltaCommit ending = {.version = latest->version};
    TRY(delta_read_commit(&r->log, latest->version, r->arena, &ending.actions, &(Diag){0}));
    ending.info = delta_find_action(ending.actions, "commitInfo");
    ending.time_us = MIN(json_get_integer(ending.info, "timestamp"), INT64_MAX / 1000) * 1000;
    r->commits = (DeltaCommits){0};
    r->own_limit_us = INT64_MAX;
    return !is_recent(r, &ending);
}

typedef enum { LOG_LIVE, LOG_DROPPED, LOG_EXPIRED } LogState;

static MUST_USE bool read_log(Reading *r, LogState state) {
    Sweep *s = r->sweep;
    TableFolder *folder = r->folder;
    DeltaSnapshot latest;
    int64_t first_entry;
    TRY(delta_load(&r->log, LATEST_VERSION, r->arena, &latest, s->diag));
    if (latest.version == NO_VERSION) return true;
    folder->had_log = true;
    bool has_ended = delta_protocol_ends_table(latest.protocol);
    TRY(delta_check_access(&latest, state == LOG_LIVE || has_ended ? ACCESS_LOG : ACCESS_READ,
                           folder->path, s->diag));
    TRY(delta_read_history(&r->log, r->arena, &r->commits, s->diag) ||
        (has_ended && s->diag->code == E_CORRUPT && ended_long_ago(r, &latest)));
    TRY(note_named(r, &latest));
    if (state == LOG_EXPIRED) return true;
    folder->has_kept_log = true;
    r->own_limit_us =
        s->options->overrides_tables
            ? INT64_MAX
            : property_limit_us(r, latest.metadata, "delta.deletedFileRetentionDuration");
    folder->orphans_before_us = MIN(folder->orphans_before_us, r->own_limit_us);
    return note_needed(r, &latest, &first_entry) && (state != LOG_LIVE || folder->is_spared ||
                                                     note_expired(r, latest.metadata, first_entry));
}

static void note_drops(Sweep *s) {
    for (; s->drops_read < s->records.count; s->drops_read++) {
        const DatedRecord *record = &s->records.items[s->drops_read];
        EACH (step, record->steps) {
            if (step->kind != STEP_DROP) continue;
            if (!json_find(s->drops, step->target)) json_put(s->drops, step->target, json_array());
            json_array_append_new(json_find(s->drops, step->target),
                                  json_pack("[I,o]", (json_int_t)record->number,
                                            json_stringn_nocheck(step->held.ptr, step->held.len)));
        }
    }
}

// The files of a lost commit would pass for orphans.
static bool has_lost_end(const Reading *r) {
    TRY(r->commits.count);
    const DeltaCommit *last = &r->commits.items[r->commits.count - 1];
    return json_get_integer(last->info, "tarnCommit") &&
           last->version < json_integer_value(json_find(r->sweep->last_versions, r->folder->path));
}

bool needs_collect(Sweep *s, TableFolder *folder, Arena *scratch) {
    Reading r = {s, folder, lake_table_log(s->lake, scratch, folder->path), .arena = scratch};
    note_drops(s);
    TRY(read_log(&r, LOG_LIVE));
    bool is_cut = has_lost_end(&r);
    EACH_JSON (drop, json_find(s->drops, folder->path)) {
        int64_t record = json_integer_value(json_array_get(drop, 0));
        bool expired = record <= s->horizon.record;
        is_cut &= record <= s->last_versions_at;
        r.log.folder = json_as_str(json_array_get(drop, 1));
        // A log that can't be read may have been dropped for that very reason.
        TRY(read_log(&r, expired ? LOG_EXPIRED : LOG_DROPPED) ||
            (expired && (s->diag->code == E_CORRUPT || s->diag->code == E_UNSUPPORTED)));
    }
    return !is_cut || FAIL(s->diag, E_CORRUPT, NOWHERE, "the log of %.*s has lost its last commit",
                           STR_ARG(folder->path));
}
