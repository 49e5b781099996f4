// Delta's change data feed. A commit that rewrites or masks rows names a file of the rows that
// changed. For any other, the files that it adds and removes are the change.
#pragma once

#include "catalog/catalog.h"

#define CHANGE_TYPE_COLUMN "_change_type"

// The number of the last commit in the transaction's snapshot.
int64_t transaction_version(const Transaction *t);

typedef struct {
    const Table *table;
    DataFiles removed, added;
} FileRewrite;
typedef LIST(FileRewrite) FileRewrites;

// Whether `catalog_rewrites` may give any.
bool transaction_feeds_changes(const Transaction *t);
// The tables that need such a file. The transaction has settled, and will change nothing more.
MUST_USE bool catalog_rewrites(Transaction *t, Arena *arena, FileRewrites *out, Diag *diag);
// Gives the path to write it at.
Str catalog_stage_feed(Transaction *t, const Table *table, Arena *arena);

typedef struct {
    int64_t version;                    // The lake's.
    DataFiles changes, removed, added;  // Either the first, or the other two.
} FeedCommit;
typedef LIST(FeedCommit) FeedCommits;

// The tracked table's commits after the lake's version `since`, newest first. `*start` is the
// version of the commit that made or replaced the table, if that is among them, and else 0.
// Another engine's commit has the version of tarn's next one.
MUST_USE bool catalog_read_feed(Transaction *t, const Table *table, int64_t since, Arena *arena,
                                FeedCommits *out, int64_t *start, Diag *diag);
