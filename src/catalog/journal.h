// The lake's own log, _tarn/log: one record for each commit, numbered from 1.
// Invariants:
//   1. Creating record N is the commit point. All that it names is durable before that.
//   2. Record N is created only once N - 1 is published, or by the record that undoes N - 1.
//   3. Writers hold the log's exclusive lock, and readers of names and logs its shared one.
//   4. No one who holds that lock asks for it again.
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
    STEP_DROP,
    STEP_UNDEFINE,
    STEP_DEFINE,
    STEP_DELIVER,
    STEP_KINDS
} JournalStepKind;

// Which commits of another engine a table's commit may still be placed after.
typedef enum { AFTER_NONE, AFTER_DATA_CHANGES, AFTER_ANY } Tolerance;

// One move. Whether it has happened shows in whether `held` is there.
typedef struct {
    JournalStepKind kind;
    Str target;       // The address of a table's folder, a definition's file or an output.
    Str held;         // The address of a staged file, or of the place for what is dropped.
    int64_t version;  // The first version of the table that the job did not see.
    Tolerance tolerance;
    int64_t replaced_size, replaced_ns;  // Of the file that an output replaces; 0 if none.
} JournalStep;

typedef struct {
    int64_t number;
    Str job;             // Also names its folder in STAGING_FOLDER.
    bool undoes;         // It takes back the record before it.
    json_t *namespaces;  // As they are afterwards: {database: {schema: true}}.
    int32_t next_id;     // For the next new object; 0 if none has been given out.
    LIST(JournalStep) steps;
} JournalRecord;
typedef LIST(JournalRecord) Records;

// Whether a path lies where the lake's tables and definitions do.
bool lake_holds_objects_at(Str path);
DeltaLog lake_table_log(const Lake *lake, Arena *arena, Str table_folder);
// Waits for the lock on a folder or a file, which `arena` then holds, unless there is no such
// thing.
MUST_USE bool lake_lock(const Lake *lake, Str folder, LockMode mode, Arena *arena, bool *locked,
                        Diag *diag);
// Makes the folder and waits for its lock, which `arena` then holds.
MUST_USE bool lake_lock_exclusively(const Lake *lake, Str folder, Arena *arena, Diag *diag);
Str journal_job_folder(Arena *arena, Str job);
Str journal_record_path(Arena *arena, int64_t number);

// Waits for the lock, which `arena` then holds. A lake with no log has nothing to lock.
MUST_USE bool journal_lock(const Lake *lake, LockMode mode, Arena *arena, bool *locked, Diag *diag);
// Record 0 stands for the empty lake.
MUST_USE bool journal_read(const Lake *lake, int64_t number, Arena *arena, JournalRecord *out,
                           Diag *diag);
MUST_USE bool journal_read_last(const Lake *lake, Arena *arena, JournalRecord *out, Diag *diag);
// The numbers of the records that are there, ascending.
typedef LIST(int64_t) RecordNumbers;
MUST_USE bool journal_list(const Lake *lake, Arena *arena, RecordNumbers *out, Diag *diag);
// The number of the oldest record that a vacuum has kept, or 1.
MUST_USE bool journal_read_first(const Lake *lake, Arena *arena, int64_t *out, Diag *diag);
// Takes the lock, and sets that number. The older records may then be removed, in any order.
MUST_USE bool journal_move_start(const Lake *lake, int64_t first, Diag *diag);
// Appends the records that follow the last in `records`.
MUST_USE bool journal_catch_up(const Lake *lake, Arena *arena, Records *records, Diag *diag);
// Even on failure, `*landed` is true if the record may be there.
MUST_USE bool journal_append(const Lake *lake, const JournalRecord *record, Arena *arena,
                             bool *landed, Diag *diag);
