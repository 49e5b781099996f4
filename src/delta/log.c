#include "delta/log.h"

#include <inttypes.h>
#include <xxhash.h>

#include "delta/checkpoint_reader.h"
#include "store/path.h"

Str delta_commit_path(Arena *arena, Str log_folder, int64_t version) {
    return numbered_path(arena, log_folder, version);
}

static bool is_blank(Str line) { return !line.len || str_is(line, "\r"); }

bool delta_parse_actions(Str text, Str path, Arena *arena, json_t **out, Diag *diag) {
    *out = json_owned(arena, json_array());
    for (size_t start = 0, number = 1; start < text.len; number++) {
        const char *end = memchr(text.ptr + start, '\n', text.len - start);
        Str line = str_slice(text, start, end ? (size_t)(end - text.ptr) : text.len);
        start += line.len + 1;
        if (is_blank(line)) continue;
        json_t *action = json_parse(arena, line);
        if (!json_is_object(action)) {
            return FAIL(diag, E_CORRUPT, NOWHERE, "line %zu of %.*s is not a JSON object", number,
                        STR_ARG(path));
        }
        json_array_append(*out, action);
    }
    return json_array_size(*out) || FAIL(diag, E_CORRUPT, NOWHERE, "%.*s is empty", STR_ARG(path));
}

bool delta_read_actions(Store *store, Str path, Arena *arena, json_t **out, Diag *diag) {
    Str text;
    return store_read(store, path, arena, &text, diag) &&
           delta_parse_actions(text, path, arena, out, diag);
}

uint64_t delta_commit_hash(const Fetched *commit) {
    return commit->exists ? XXH3_64bits(commit->bytes.ptr, commit->bytes.len) | 1 : 0;
}

bool delta_next_commit(NumberedFiles *commits, int64_t version, Arena *arena, json_t **out,
                       uint64_t *hash, Diag *diag) {
    const Fetched *file;
    Str path = delta_commit_path(arena, commits->folder, version);
    TRY(numbered_read(commits, version, &file, diag));
    if (!file->exists)
        return FAIL(diag, E_NOT_FOUND, NOWHERE, "the file %s does not exist", diag_show(path).text);
    if (hash) *hash = delta_commit_hash(file);
    return delta_parse_actions(file->bytes, path, arena, out, diag);
}

bool delta_read_commit(const DeltaLog *log, int64_t version, Arena *arena, json_t **out,
                       Diag *diag) {
    NumberedFiles commits = numbered_open(log->store, log->folder, version, NULL);
    bool ok = delta_next_commit(&commits, version, arena, out, NULL, diag);
    arena_close(commits.arena);
    return ok;
}

Str delta_commit_text(Arena *arena, const json_t *actions) {
    Builder text = {.arena = arena};
    EACH_JSON (action, actions) {
        builder_add(&text, json_to_text(arena, action));
        builder_char(&text, '\n');
    }
    return builder_str(&text);
}

typedef struct {
    const DeltaLog *log;
    int64_t version;
    bool wants_tombstones;
    DeltaSnapshot *snapshot;
    Arena *arena, *scratch;
    LogListing listing;
    NumberedFiles commits;
} Replay;

// Applying a commit a second time changes nothing, so a compaction may start earlier.
static MUST_USE bool apply_compaction(Replay *r, Diag *diag) {
    int64_t missing = r->snapshot->version + 1;
    EACH (compaction, r->listing.compactions) {
        if (compaction->first > missing || compaction->last < missing) continue;
        if (compaction->last > r->version) continue;
        Str path = path_join(r->scratch, r->log->folder, compaction->name);
        json_t *actions;
        TRY(delta_read_actions(r->log->store, path, r->scratch, &actions, diag));
        delta_apply(r->snapshot, actions);
        r->snapshot->version = compaction->last;
        return true;
    }
    return FAIL(diag, E_CORRUPT, NOWHERE, "version %" PRId64 " is missing from the log %.*s",
                missing, STR_ARG(r->log->folder));
}

static MUST_USE bool apply_next_commit(Replay *r, Diag *diag) {
    json_t *actions;
    arena_reset(r->scratch);
    uint64_t hash;
    if (!delta_next_commit(&r->commits, r->snapshot->version + 1, r->scratch, &actions, &hash,
                           diag))
        return diag->code == E_NOT_FOUND && apply_compaction(r, diag);
    delta_apply(r->snapshot, actions);
    r->snapshot->commit_hash = hash;
    return delta_check_size(r->snapshot, 0, r->log->folder, diag);
}

// No checkpoint holds the time of its commit, which the next commit's must follow.
static void recall_commit_time(Replay *r) {
    json_t *actions;
    if (r->snapshot->commit_time_ms || !delta_has_commit_times(r->snapshot->metadata) ||
        !delta_read_commit(r->log, r->version, r->scratch, &actions, &(Diag){0}))
        return;
    r->snapshot->commit_time_ms =
        json_get_integer(delta_find_action(actions, "commitInfo"), "inCommitTimestamp");
}

// Starts from `checkpoint`, or from the first commit if that is null.
static MUST_USE bool replay_from(Replay *r, const Checkpoint *checkpoint, Diag *diag) {
    DeltaSnapshot *snapshot = r->snapshot;
    *snapshot = delta_empty_snapshot(r->arena);
    snapshot->most_bytes = r->log->most_bytes;
    snapshot->has_all_tombstones = r->wants_tombstones || !checkpoint;
    if (checkpoint) TRY(delta_apply_checkpoint(r->log, checkpoint, snapshot, diag));
    while (snapshot->version < r->version) TRY(apply_next_commit(r, diag));
    recall_commit_time(r);
    if (r->version == NO_VERSION || (snapshot->protocol && snapshot->metadata)) return true;
    return FAIL(diag, E_CORRUPT, NOWHERE, "the log %.*s has no %s action", STR_ARG(r->log->folder),
                snapshot->protocol ? "metaData" : "protocol");
}

// A checkpoint is only a short cut: the one before, or the commits, may still tell what a damaged
// one can't.
static MUST_USE bool replay(Replay *r, Diag *diag) {
    enum { MOST_CHECKPOINTS_TRIED = 3 };
    TRY(delta_list_log(r->log, r->scratch, &r->listing, diag));
    r->version = MIN(r->version, r->listing.latest);
    r->commits = numbered_open(r->log->store, r->log->folder, r->version, r->scratch);
    r->scratch = arena_open(r->scratch);
    Diag ignored, *failure = diag;
    for (size_t i = r->listing.checkpoints.count, tried = 0;
         i-- && tried < MOST_CHECKPOINTS_TRIED;) {
        const Checkpoint *checkpoint = &r->listing.checkpoints.items[i];
        if (checkpoint->version > r->version) continue;
        if (replay_from(r, checkpoint, failure)) return true;
        if (diag->code == E_CANCELLED || diag->code == E_LIMIT) return false;
        failure = &ignored;
        tried++;
    }
    return replay_from(r, NULL, failure);
}

bool delta_load(const DeltaLog *log, int64_t version, Arena *arena, DeltaSnapshot *out,
                Diag *diag) {
    Arena *scratch = arena_open(NULL);
    bool ok = replay(&(Replay){log, version, false, out, arena, .scratch = scratch}, diag);
    arena_close(scratch);
    return ok;
}

bool delta_load_tombstones(const DeltaLog *log, DeltaSnapshot *snapshot, Arena *arena, Diag *diag) {
    if (snapshot->has_all_tombstones) return true;
    Arena *scratch = arena_open(arena);
    DeltaSnapshot whole;
    Replay r = {log, snapshot->version, true, &whole, scratch, .scratch = scratch};
    bool ok = replay(&r, diag);
    if (ok) json_object_update_missing(snapshot->tombstones, whole.tombstones);
    arena_close(scratch);
    return snapshot->has_all_tombstones = ok;
}
