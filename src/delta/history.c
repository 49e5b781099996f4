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

static MUST_USE bool read_commit(NumberedFiles *files, int64_t version, Arena *arena,
                                 DeltaCommits *commits, Diag *diag) {
    const Fetched *file;
    DeltaCommit commit = {.version = version};
    if (!numbered_read(files, version, &file, diag)) return diag->code == E_NOT_FOUND;
    if (!file->exists) return true;  // It has just expired.
    Str path = delta_commit_path(arena, files->folder, version);
    TRY(delta_parse_actions(file->bytes, path, arena, &commit.actions, diag));
    commit.info = delta_find_action(commit.actions, "commitInfo");
    commit.time_us = (noted_time_ms(commit.info) ?: file->modified_ns / 1000000) * 1000;
    if (commits->count)
        commit.time_us = MAX(commit.time_us, commits->items[commits->count - 1].time_us + 1000);
    APPEND(arena, commits, commit);
    return true;
}

bool delta_read_history(const DeltaLog *log, Arena *arena, DeltaCommits *out, Diag *diag) {
    LogListing listing;
    *out = (DeltaCommits){0};
    TRY(delta_list_log(log, arena, &listing, diag));
    NumberedFiles files = numbered_open(log->store, log->folder, listing.latest, arena);
    EACH (version, listing.commits) TRY(read_commit(&files, *version, arena, out, diag));
    arena_close(files.arena);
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
