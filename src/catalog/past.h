// Tables as they were: earlier versions, and those that have been dropped or renamed.
#pragma once

#include "catalog/catalog.h"
#include "catalog/records.h"
#include "delta/history.h"

typedef struct When {
    // All but a time look only at the table that has the name, or else had it last.
    enum { WHEN_LAST, WHEN_EARLIEST, WHEN_VERSION, WHEN_TIME } kind;
    int64_t value;  // The version, or microseconds.
} When;

typedef struct {
    Table table;  // With its name and folder.
    const DeltaSnapshot *snapshot;
    DeltaCommits commits;  // All that its log has, later ones too.
    int64_t dropped_by;    // The number of a record; 0 if the table is still there.
} PastTable;

// What exists of `name` is spelled exactly. E_UNKNOWN_OBJECT if no table has or had that name.
// The commits are left out unless `with_commits`.
MUST_USE bool catalog_open_past(Transaction *t, ObjectName name, When when, bool with_commits,
                                Arena *arena, PastTable *out, Diag *diag);
// Fails if a file of that version has been vacuumed.
MUST_USE bool past_check_files(Transaction *t, const PastTable *past, Arena *arena, Diag *diag);

// The journal's records, up to the transaction's snapshot.
MUST_USE bool transaction_records(Transaction *t, Arena *arena, DatedRecords *out, Diag *diag);
// The lake as of one of them, only for reading.
MUST_USE bool transaction_at(Transaction *t, int64_t record, Transaction **out, Diag *diag);
// A table that `t` has opened and not changed. It has no commits.
PastTable past_of_table(const Transaction *t, const Table *table);

// Makes the table at `name`, whose schema exists, the same as `past`: as its next version, or as a
// new table if there is none. `past` is borrowed until the commit.
MUST_USE bool catalog_restore_table(Transaction *t, ObjectName name, const PastTable *past,
                                    Diag *diag);
