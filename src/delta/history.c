#include "delta/history.h"

#include <inttypes.h>

#include "delta/listing.h"

#define FIRST_TIMED_VERSION "delta.inCommitTimestampEnablementVersion"
#define FIRST_TIMED_TIME "delta.inCommitTimestampEnablementTimestamp"
#define LATEST_TIME_MS (INT64_MAX / 2000)

// Other writers' notes count for nothing in Delta's own history, and their clocks may differ.
static int64_t noted_time_ms(const json_t *info) {
    int64_t time_ms = json_get_integer(info, "inCommitTimestamp");
    if (!time_ms && str_is(json_get_str(info, "engineInfo"), "tarn"))
        time_ms = json_get_integer(info, "timestamp");
    return time_ms > 0 && time_ms < LATEST_TIME_MS ? time_ms : 0;
}

static MUST_USE bool read_commit(const DeltaLog *log, int64_t version, Arena *arena,
                                 DeltaCommit *out, Diag *diag) {
    *out = (DeltaCommit){.version = version};
    TRY(delta_read_commit(log, version, arena, &out->actions, diag));
    out->info = delta_find_action(out->actions, "commitInfo");
    out->time_us = noted_time_ms(out->info) * 1000;
    if (out->time_us) return true;
    Entry entry;
    TRY(store_stat(log->store, delta_commit_path(arena, log->folder, version), &entry, diag));
    out->time_us = entry.modified_ns / 1000000 * 1000;
    return true;
}

bool delta_read_history(const DeltaLog *log, Arena *arena, DeltaCommits *out, Diag *diag) {
    LogListing listing;
    *out = (DeltaCommits){0};
    TRY(delta_list_log(log, arena, &listing, diag));
    EACH (version, listing.commits) {
        DeltaCommit commit;
        if (!read_commit(log, *version, arena, &commit, diag)) {
            if (diag->code == E_NOT_FOUND) continue;  // It has just expired.
            return false;
        }
        if (out->count)
            commit.time_us = MAX(commit.time_us, out->items[out->count - 1].time_us + 1000);
        APPEND(arena, out, commit);
    }
    return true;
}

bool delta_earliest_version(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag) {
    LogListing listing;
    TRY(delta_list_log(log, arena, &listing, diag));
    *out = listing.commits.count && !listing.commits.items[0] ? 0
           : listing.checkpoints.count                        ? listing.checkpoints.items[0].version
                                                              : NO_VERSION;
    return true;
}

// A renamed or restored table brings these properties from another log, or another time.
static void note_first_timed_commit(const DeltaSnapshot *latest, int64_t time_ms,
                                    json_t *metadata) {
    json_t *properties = json_copy(json_object_get(metadata, "configuration"));
    const json_t *old = latest ? json_object_get(latest->metadata, "configuration") : NULL;
    json_object_del(properties, FIRST_TIMED_VERSION);
    json_object_del(properties, FIRST_TIMED_TIME);
    if (latest && !delta_has_commit_times(latest->metadata)) {
        json_object_set_new(properties, FIRST_TIMED_VERSION,
                            json_sprintf("%" PRId64, latest->version + 1));
        json_object_set_new(properties, FIRST_TIMED_TIME, json_sprintf("%" PRId64, time_ms));
    } else {
        json_object_set(properties, FIRST_TIMED_VERSION, json_object_get(old, FIRST_TIMED_VERSION));
        json_object_set(properties, FIRST_TIMED_TIME, json_object_get(old, FIRST_TIMED_TIME));
    }
    json_object_set_new(metadata, "configuration", properties);
}

void delta_time_commit(const DeltaSnapshot *latest, json_t *actions) {
    json_t *metadata = delta_find_action(actions, "metaData");
    if (!delta_has_commit_times(metadata || !latest ? metadata : latest->metadata)) return;
    json_t *info = delta_find_action(actions, "commitInfo");
    int64_t time_ms = json_get_integer(info, "timestamp");
    if (latest) time_ms = MAX(time_ms, MIN(latest->commit_time_ms, LATEST_TIME_MS) + 1);
    json_object_set_new(info, "inCommitTimestamp", json_integer(time_ms));
    if (metadata) note_first_timed_commit(latest, time_ms, metadata);
}
