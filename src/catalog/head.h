// _tarn/log/head, which an object store has in place of the lock on the lake's log: a copy of the
// last record that is wholly published.
// Invariants:
//   1. Its number only rises, and never is that of a record which is undone.
//   2. It says which records a vacuum may remove before any of them goes. So a record that was
//      read, or found missing, is what it seemed if the head says afterwards that it is kept.
#pragma once

#include "catalog/journal.h"

#define HEAD_FILE JOURNAL_FOLDER "/head"

typedef struct {
    Fetched file;
    // Record 0 if there is no head. Its steps are the outputs that only another machine than their
    // record's publisher could deliver.
    JournalRecord record;
} Head;

MUST_USE bool head_read(const Lake *lake, Arena *arena, Head *out, Diag *diag);
// Fails if the record may have been vacuumed, so that what became of it cannot be told.
MUST_USE bool head_check_kept(const Head *head, int64_t number, Diag *diag);
// Makes `record` the head, with `owed` among its steps, unless the head has got that far. `head`
// is as it was last read, and is kept up.
MUST_USE bool head_advance(const Lake *lake, const JournalRecord *record, JournalSteps owed,
                           Arena *arena, Head *head, Diag *diag);
// Leaves out the steps of `machine`, unless the head has changed.
MUST_USE bool head_settle(const Lake *lake, const Head *head, Str machine, Arena *arena,
                          Diag *diag);
