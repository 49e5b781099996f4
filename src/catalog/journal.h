// The lake's own log, _tarn/log: one record for each commit, numbered from 1.
// Invariants:
//   1. Creating record N is the commit point. All that it names is durable before that.
//   2. Record N is created only once N - 1 is published, or by the record that undoes N - 1.
//   3. In a folder, writers hold the log's exclusive lock, and readers of names and logs its shared
//      one. No one who holds that lock asks for it again.
//   4. An object store has no such lock. A writer that finds N taken starts again from there, and a
//      reader looks afterwards whether what it read had changed.
#pragma once

#include "base/runtime.h"
#include "delta/log.h"

#define JOURNAL_FOLDER SYSTEM_FOLDER "/log"
#define STAGING_FOLDER SYSTEM_FOLDER "/staging"
#define STATE_FOLDER SYSTEM_FOLDER "/state"
#define DROPPED_FOLDER SYSTEM_FOLDER "/dropped"

// The journal gives out the ids below this. Other engines' tables have theirs from a hash.
enum { FIRST_DERIVED_ID = 1 << 30 };

typedef struct {
    Runtime *runtime;
    Store *store;
    ParquetReader *reader;
} Lake;

// In the order of publication: a commit can be undone, and the others can't.
typedef enum {
    STEP_COMMIT,
    STEP_END,  // Drops a table by a last commit, where STEP_DROP would move its log.
    STEP_DROP,
    STEP_UNDEFINE,
    STEP_DEFINE,
    STEP_DELIVER,
    STEP_KINDS
} JournalStepKind;

// Which commits of another engine a table's commit may still be placed after.
typedef enum { AFTER_NONE, AFTER_DATA_CHANGES, AFTER_ANY } Tolerance;

// In a folder it is one move. Whether it has happened shows in whether `held` is there.
typedef struct {
    JournalStepKind kind;
    Str target;       // The address of a table's folder, a definition's file or an output.
    Str held;         // The address of a staged file, or of the place for what is dropped.
    Str text;         // In an object store, what is to be written, if it is short.
    int64_t version;  // The first version of the table that the job did not see.
    Tolerance tolerance;
    bool revives;                        // It creates a table in a log that has ended.
    int64_t replaced_size, replaced_ns;  // Of the file that an output replaces; 0 if none.
    Str replaced_tag;    // In an object store, that output's ETag or a definition's hash.
    Str machine;         // Where an output is, if the lake is not.
    int64_t owed_since;  // Its record, once that is published but for this output.
} JournalStep;
typedef LIST(JournalStep) JournalSteps;

static inline bool step_creates_table(const JournalStep *step) {
    return step->kind == STEP_COMMIT && (!step->version || step->revives);
}

static inline bool step_drops_table(const JournalStep *step) {
    return step->kind == STEP_DROP || step->kind == STEP_END;
}

// The folders of tables that another engine's commits have reached first; empty if there are none.
typedef struct {
    Str table;     // The record cannot follow that commit.
    Str stranded;  // Its change to this one cannot be taken back.
} Refusal;

// In an object store a vacuum says in a record of its own what it is going to remove.
typedef struct {
    int64_t at;          // The last such record, or 0.
    int64_t first_kept;  // Records below this one may be gone.
} Vacuumed;

typedef struct {
    int64_t number;
    Str job;             // Also names its folder in STAGING_FOLDER.
    bool undoes;         // It takes back the record before it.
    json_t *namespaces;  // As they are afterwards: {database: {schema: true}}.
    int32_t next_id;     // For the next new object; 0 if none has been given out.
    JournalSteps steps;

    bool in_bucket;   // It was made in an object store, so the head says whether it is published.
    bool keeps_logs;  // It or an earlier one was, so what is dropped may lie in its place.
    Vacuumed vacuumed;
    int64_t orphans_before_us;  // Of a vacuum's: older files go unless a log names them.
    Refusal refusal;            // Of one that undoes.

    // These are not stored.
    int64_t time_us;  // Its file's.
    bool published;   // False if that is not known.
    bool owes;        // The head has outputs for this machine to deliver.
} JournalRecord;
typedef LIST(JournalRecord) Records;

// Whether its job's folder holds anything that it needs.
bool record_has_staged_files(const JournalRecord *record);
// Tells a definition's file from all that have been or will be in its place; empty if it is
// missing.
Str definition_file_tag(Arena *arena, const Fetched *file);
Str this_machine(Arena *arena);

// Sets E_CONFLICT, for a job that a vacuum has not known of.
MUST_USE bool fail_vacuumed(Diag *diag);

bool lake_in_bucket(const Lake *lake);
// Whether a path lies where the lake's tables and definitions do.
bool lake_holds_objects_at(Str path);
DeltaLog lake_table_log(const Lake *lake, Arena *arena, Str table_folder);
// Waits for the lock on a folder or a file, which `arena` then holds, unless there is no such
// thing.
MUST_USE bool lake_lock(const Lake *lake, Str folder, LockMode mode, Arena *arena, bool *locked,
                        Diag *diag);
// Makes the folder and waits for its lock, which `arena` then holds. An object store has none.
MUST_USE bool lake_lock_exclusively(const Lake *lake, Str folder, Arena *arena, Diag *diag);
Str journal_job_folder(Arena *arena, Str job);
Str journal_record_path(Arena *arena, int64_t number);

// Waits for the lock, which `arena` then holds. A lake with no log has nothing to lock.
MUST_USE bool journal_lock(const Lake *lake, LockMode mode, Arena *arena, bool *locked, Diag *diag);
// What record follows `last` if it changes nothing. It has no job yet.
JournalRecord journal_successor(const Lake *lake, const JournalRecord *last);
// Record 0 stands for the empty lake.
MUST_USE bool journal_read(const Lake *lake, int64_t number, Arena *arena, JournalRecord *out,
                           Diag *diag);
// The same for one of a run. `out->job` is empty if it is missing.
MUST_USE bool journal_read_next(NumberedFiles *files, int64_t number, Arena *arena,
                                JournalRecord *out, Diag *diag);
// `guess` is one that was the last not long ago, or 0.
MUST_USE bool journal_read_last(const Lake *lake, int64_t guess, Arena *arena, JournalRecord *out,
                                Diag *diag);
// The numbers of the records that are there, ascending.
typedef LIST(int64_t) RecordNumbers;
MUST_USE bool journal_list(const Lake *lake, Arena *arena, RecordNumbers *out, Diag *diag);
// The number of the oldest record that a vacuum has kept, or 1.
MUST_USE bool journal_read_first(const Lake *lake, Arena *arena, int64_t *out, Diag *diag);
// Takes the lock, and sets that number. The older records may then be removed, in any order.
MUST_USE bool journal_move_start(const Lake *lake, int64_t first, Diag *diag);
// Appends the records that follow the last in `records`.
MUST_USE bool journal_catch_up(const Lake *lake, Arena *arena, Records *records, Diag *diag);
typedef enum { NOT_LANDED, LANDED, OVERTAKEN } Landing;
// On failure it has LANDED if the record may be there. Only in an object store can another be.
MUST_USE bool journal_append(const Lake *lake, const JournalRecord *record, Arena *arena,
                             Landing *out, Diag *diag);
