// What running transactions need, so that a vacuum leaves it. In a folder a lease is a shared lock:
// it writes nothing, works in a read-only lake, and ends with its process.
// Invariants:
//   1. A transaction holds one on the journal's record of its snapshot. That keeps the snapshot,
//      all later versions, and every file made since.
//   2. One that reads older versions, or began before the first record, holds one on the catalog's
//      folder. That keeps everything, as a vacuum holds this lock exclusively while it runs.
//   3. In an object store a lease can lapse. So a vacuum announces in a record of its own what it
//      will remove, and a job that may have lost a file to it cannot commit after that.
#pragma once

#include "catalog/catalog.h"
#include "catalog/records.h"

// Waits for a running vacuum, and keeps others off until the transaction's arena closes.
MUST_USE bool transaction_keep_history(Transaction *t, Diag *diag);

// Waits for another vacuum. `*taken` is false if a transaction needs everything.
MUST_USE bool lease_take_history(const Lake *lake, Arena *arena, bool *taken, Diag *diag);

// The lake as it was from here on must stay readable.
typedef struct {
    int64_t record;  // One below the oldest in the journal if all of them are later.
    int64_t time_us;
    bool leased;  // It would be later but for a running transaction.
} Horizon;

// No later than `time_us`, by this machine's clock. The caller holds the journal's exclusive lock.
// If it `tidies`, leases that have lapsed go.
MUST_USE bool lease_horizon(const Lake *lake, DatedRecords records, int64_t time_us, bool tidies,
                            Horizon *out, Diag *diag);

// In an object store: appends and publishes the vacuum's record, and gives its number. Every record
// before it is then published too.
MUST_USE bool lease_announce(const Lake *lake, Horizon horizon, int64_t first_kept, int64_t *number,
                             Diag *diag);
