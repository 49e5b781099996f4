// Tables and names as storage gives them, kept from one transaction to the next.
// Invariants:
//   1. Nothing is taken from the cache before the log has shown that it still holds.
//   2. A StoredTable changes only when a transaction first asks for it, or has committed.
#pragma once

#include "catalog/journal.h"
#include "catalog/name_list.h"
#include "delta/protocol.h"

typedef struct {
    Arena *arena;  // Holds the snapshot.
    DeltaSnapshot snapshot;

    // The table is brought up to the snapshot when it is asked for.
    Arena *table_arena;
    Table table;             // With no name or folder.
    const json_t *metadata;  // What the table was read from; null if it has not been.
    size_t files_read;       // Into `table_arena`, those that have gone too.
} StoredTable;

// Holds no table yet.
StoredTable stored_table_open(Arena *arena);
// Fails if tarn can't read such a table. `label` is for messages.
MUST_USE bool stored_table_read(StoredTable *stored, Str label, Table *out, Diag *diag);
// Whether the log still has the commit that `stored` has got to, and none after it.
MUST_USE bool stored_table_compare(const StoredTable *stored, const DeltaLog *log, bool *is_in_log,
                                   bool *is_latest, Diag *diag);

// The table in `folder`, whose log may have been moved, at `version` or its latest if that is
// lower.
MUST_USE bool cache_load(CatalogCache *cache, Str folder, const DeltaLog *log, int64_t version,
                         StoredTable **out, Diag *diag);

// In an object store, a vacuum may leave gaps in a log for a while. So no table is carried on from
// where it was unless `vacuum` is the same as last time.
void cache_heed_vacuum(CatalogCache *cache, int64_t vacuum);

// A folder's listing, with what shows whether it still holds.
typedef struct {
    NameList listing;
    bool reusable;
    int64_t record;       // The snapshot's.
    int64_t modified_ns;  // The folder's.
    Strs passed_over;     // The names in the folder that stood for no object.
} StoredListing;
StoredListing *cache_listing(CatalogCache *cache, Str folder);

// The record of the journal that the cache last served, or 0.
int64_t cache_record(const CatalogCache *cache);
// The set of folders that were found to hold tables as of a record of the journal.
json_t *cache_known_tables(CatalogCache *cache, int64_t record);
// Keeps what a commit of the connection's own has left true.
void cache_follow(CatalogCache *cache, const JournalRecord *record, bool changes_names);
