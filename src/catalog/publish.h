// Carries out a record's steps, after the commit point. Doing so twice does no harm.
#pragma once

#include "catalog/journal.h"

// The folders of tables that another engine's commits have reached first; empty if there are none.
typedef struct {
    Str table;     // The record cannot follow that commit.
    Str stranded;  // Its change to this one cannot be taken back.
} Refusal;
// What became of the job, as in "was undone: ...".
Str refusal_text(Arena *arena, Refusal refusal);

// The caller holds the exclusive lock, and `record` is the last. It is `fresh` if the lock has been
// held since its tables were checked. If another engine's commit has got in the way, the record
// is undone instead.
MUST_USE bool publish(const Lake *lake, const JournalRecord *record, bool fresh, Arena *arena,
                      Refusal *out, Diag *diag);
// Whether the record's job may have died before it had published everything.
MUST_USE bool publish_is_pending(const Lake *lake, const JournalRecord *record, Arena *arena,
                                 bool *out, Diag *diag);
// Publishes or undoes the last record, if it is pending.
MUST_USE bool publish_recover(const Lake *lake, const JournalRecord *last, Arena *arena,
                              Diag *diag);
