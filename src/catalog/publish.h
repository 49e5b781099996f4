// Carries out a record's steps, after the commit point.
// Invariants:
//   1. Doing so twice does no harm.
//   2. In an object store neither does doing so in several processes at once, or at any later
//      time: each step is conditional on a state that never comes back.
#pragma once

#include "catalog/journal.h"

// What became of the job, as in "was undone: ...".
Str refusal_text(Arena *arena, Refusal refusal);

// In a folder the caller holds the exclusive lock, and `record` is the last. It is `fresh` if the
// caller has just appended it. If another engine's commit has got in the way, the record is undone
// instead.
MUST_USE bool publish(const Lake *lake, const JournalRecord *record, bool fresh, Arena *arena,
                      Refusal *out, Diag *diag);
// Whether the record's job may not yet have published everything.
MUST_USE bool publish_is_pending(const Lake *lake, const JournalRecord *record, Arena *arena,
                                 bool *out, Diag *diag);
// Publishes or undoes the last record, if it is pending.
MUST_USE bool publish_recover(const Lake *lake, const JournalRecord *last, Arena *arena,
                              Diag *diag);
// Does so for the last of `records`, once it has caught up with the lake's. Afterwards the last is
// published. In a folder the caller holds the exclusive lock.
MUST_USE bool publish_catch_up(const Lake *lake, Arena *arena, Records *records, Diag *diag);
// Delivers the outputs that were left for this machine.
MUST_USE bool publish_owed(const Lake *lake, Arena *arena, Diag *diag);
