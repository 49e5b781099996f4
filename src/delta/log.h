// delta: one table's log, as PROTOCOL.md in delta-io/delta defines it. This file replays it.
// Invariants:
//   1. A snapshot holds every commit up to its version. A gap in the log is an error.
//   2. Actions are kept as their writers spelled them, so that a checkpoint loses nothing.
#pragma once

#include "base/parquet_reader.h"
#include "delta/json_tree.h"
#include "delta/numbered.h"

#define DELTA_LOG_NAME "_delta_log"
#define NO_VERSION INT64_C(-1)
#define LATEST_VERSION INT64_MAX

typedef struct {
    Store *store;
    ParquetReader *reader;
    Str folder;         // The log's own, as a lake path.
    size_t most_bytes;  // Of memory, for a snapshot; 0 is no limit.
} DeltaLog;

typedef struct {
    int64_t version;  // NO_VERSION if there is no table.
    // Of the checkpoint that it started from, or 0.
    int64_t checkpoint_version, checkpoint_bytes;
    int64_t commit_time_ms;  // The in-commit timestamp of its version, or 0.
    uint64_t commit_hash;    // Of that version's file; 0 if it was not read.
    json_t *protocol, *metadata;
    json_t *files, *tombstones;  // `add` and `remove` actions, by `delta_file_key`.
    bool has_all_tombstones;     // If not, those in the checkpoint are left out.
    json_t *transactions;        // `txn` actions, by application.
    json_t *domains;             // `domainMetadata` actions, by domain.
    json_t *held;                // Owns the others.
    size_t bytes, most_bytes;    // Roughly what `files` and `tombstones` take, and the log's limit.
} DeltaSnapshot;

DeltaSnapshot delta_empty_snapshot(Arena *arena);
// It shares the actions.
DeltaSnapshot delta_copy_snapshot(Arena *arena, const DeltaSnapshot *snapshot);
void delta_apply_body(DeltaSnapshot *snapshot, Str kind, json_t *body, Arena *scratch);
// Takes the snapshot on to the next version.
void delta_apply(DeltaSnapshot *snapshot, const json_t *actions);
// Fails with E_LIMIT unless it fits in memory with `more_bytes`.
MUST_USE bool delta_check_size(const DeltaSnapshot *snapshot, size_t more_bytes, Str label,
                               Diag *diag);
// What the body of an `add` or a `remove` is about: a path, decoded, with any deletion vector.
Str delta_file_key(Arena *arena, const json_t *action);

Str delta_commit_path(Arena *arena, Str log_folder, int64_t version);
// NO_VERSION if the folder holds no commit and no checkpoint.
MUST_USE bool delta_latest_version(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag);
// The table at `version`, or at its latest version if that is lower.
MUST_USE bool delta_load(const DeltaLog *log, int64_t version, Arena *arena, DeltaSnapshot *out,
                         Diag *diag);
MUST_USE bool delta_load_tombstones(const DeltaLog *log, DeltaSnapshot *snapshot, Arena *arena,
                                    Diag *diag);

// A commit is an array of actions, each an object with one member, such as "add".
MUST_USE bool delta_read_commit(const DeltaLog *log, int64_t version, Arena *arena, json_t **out,
                                Diag *diag);
// The same for one of a run of commits, which `numbered_open` has opened. `hash` may be null.
MUST_USE bool delta_next_commit(NumberedFiles *commits, int64_t version, Arena *arena, json_t **out,
                                uint64_t *hash, Diag *diag);
uint64_t delta_commit_hash(const Fetched *commit);  // 0 only if it is missing.
MUST_USE bool delta_parse_actions(Str text, Str path, Arena *arena, json_t **out, Diag *diag);
// Reads any file that has an action on each line.
MUST_USE bool delta_read_actions(Store *store, Str path, Arena *arena, json_t **out, Diag *diag);
Str delta_commit_text(Arena *arena, const json_t *actions);
// The body of the first action of a kind, or null.
json_t *delta_find_action(const json_t *actions, const char *kind);
// A table property; empty if it is not set.
Str delta_property(const json_t *metadata, const char *key);
// Whether the table has in-commit timestamps.
bool delta_has_commit_times(const json_t *metadata);
