// What the files of `catalog` share: a transaction is a tree of the objects that it has looked at.
// Invariants:
//   1. A statement calls `object_touch` before it changes an object, so that it can be undone.
//   2. What has settled borrows nothing from a caller.
#pragma once

#include <pthread.h>

#include "catalog/cache.h"
#include "catalog/staging.h"
#include "catalog/stamp.h"
#include "catalog/watch.h"
#include "delta/schema.h"

// A table or some of its partitions.
typedef struct {
    bool whole;
    json_t *partitions;  // A set of partition keys; null if it is empty.
} Region;

// Of the `txn` action that says how many steps have been used.
#define IDENTITY_APPLICATION "tarn.identity"

// A run of IDENTITY steps, from a table's creation or truncation on.
typedef struct Series Series;

typedef struct {
    bool exists;
    bool dropped;  // At some time in this transaction, though it may exist again.
    bool renamed;  // The snapshot's table of this name goes on under another.
    // These are null until they are needed.
    const Definition *definition;
    const Table *table;
    Series *series;
    const DeltaSnapshot *origin;  // The stored table that was renamed or restored to this one.
    bool restored;
} State;

// The statements that have changed a table, for its history. All but the count are the first's.
typedef struct {
    const char *operation;
    Str text, script;
    int count, last;  // `last` is the turn of the latest.
} Authors;

// The statement that is running.
typedef struct {
    int turn;  // From 1.
    const char *operation;
    char text[200], script[200];
    Pos pos;  // In place of those two.
} Author;

// What the current statement has done to an object.
typedef struct {
    State before;
    Authors authors_before;
    bool redefined;  // The table's columns or layout may be borrowed.
    Region emptied;
    json_t *removed;  // A set of files' keys; null if it is empty.
    LIST(Insert *) inserts;
    Insert *arrivals;  // The one that takes moved and masked files.
    int era;           // Goes up when what an insert settles stops holding.
} Pending;

// What a lazy listing has still to look at.
typedef struct {
    bool listed;
    Strs names;    // In the folder, once it is `listed`.
    json_t *done;  // The set of those that have been looked at.
} Unexamined;

typedef struct Object Object;
typedef LIST(Object *) Objects;
struct Object {
    Object *parent;
    ObjectKey key;
    Str folder;      // For a definition, its file.
    bool temporary;  // TEMP_DATABASE, or in it.
    bool existed;    // In the snapshot.
    bool touched;    // By any statement.
    State now;
    Pending *pending;  // Null unless the current statement has touched it.

    NameList listing;        // Its `arena` is null until it is needed.
    Unexamined *unexamined;  // Null if the listing is whole.
    Objects children;        // In the listing's order; each is null until it is needed.
    Strs names;              // What `catalog_list` gives; empty if that is to be worked out.

    // The rest is for tables.
    StoredTable *stored;        // Null until it is needed, and if its log can't be replayed.
    const DeltaSnapshot *base;  // Null until it is needed.
    const Table *opened;        // As in the snapshot; null until it is needed.
    Region read;                // The snapshot's rows that were read or removed.
    bool gets_new_rows;
    bool was_read;  // Even if no partition passed the filter.
    // What has settled: the files, and how they differ from the snapshot's, as `add` bodies by key.
    DataFiles files;
    json_t *added, *removed;
    Str feed;      // The staged file of its change data, if it has one.
    bool cleared;  // All of the snapshot's files are gone.
    Authors authors;
};

struct Insert {
    Transaction *transaction;
    Object *object;
    DeltaSchema schema;
    Layout layout;
    int era;
    Region discarded;
    DataFiles files;
};

typedef struct {
    Str path;  // As the script's user knows it.
    JournalStep step;
    bool is_tried;  // Its object store has been found to take it.
} Output;

struct Transaction {
    Lake lake;
    Arena *arena;
    Arena *statement;  // Holds each Pending, and all that it leads to.
    Staging *staging;
    CatalogCache *cache;
    TempTables *temp_tables;
    Watcher *watcher;
    bool has_changes;   // That have settled.
    bool has_turns;     // Other jobs wait to commit to its tables.
    Records records;    // The snapshot's, then those known to follow it.
    Transaction *past;  // Null until `transaction_look_back` needs it.
    Object root, temp_database, state_database;
    Objects tables;        // Those that were opened or created.
    json_t *table_places;  // In `tables`, by folder.
    Objects touched, unsettled;
    // New objects have the ids from `first_id` to below `next_id`. The commit moves them on by as
    // many as other jobs have taken meanwhile.
    int32_t first_id, next_id, id_shift;
    LIST(Output) outputs;
    size_t settled_outputs;
    json_t *output_addresses;
    pthread_mutex_t sink_mutex;  // For what sinks call: guards each Series, and the outputs.
    Author author;
    bool only_rearranges, finished;
    bool keeps_history;  // It holds the lease on everything.
    int64_t began_us;    // By an object store's clock. None of its files is older.
};

static inline bool object_is_new(const Object *object) {
    return object->now.exists && (!object->existed || object->now.dropped);
}

static inline bool object_is_gone(const Object *object) {
    return object->existed && object->now.dropped;
}

// transaction.c
Pending *object_touch(Transaction *t, Object *object);
Stamp stamp_new(Transaction *t, const Object *object);
int32_t stamp_final_id(const Transaction *t, Stamp stamp);

// snapshot.c
MUST_USE bool snapshot_choose(Transaction *t, Diag *diag);
MUST_USE bool snapshot_list(Transaction *t, Object *parent, Diag *diag);
// Lists at least the children whose names may clash with `wanted`.
MUST_USE bool snapshot_list_like(Transaction *t, Object *parent, ObjectKey wanted, Diag *diag);
// Like `snapshot_load`, but leaves `stored` null if the snapshot has no such table.
MUST_USE bool snapshot_find_table(Transaction *t, Object *table, Diag *diag);
MUST_USE bool snapshot_load(Transaction *t, Object *object, Diag *diag);
// Keeps every log where it is until `arena` closes. Nothing that locks the journal may be called.
MUST_USE bool snapshot_hold(Transaction *t, Arena *arena, Diag *diag);
// Where the log of one of the snapshot's tables is now. The caller holds the journal's lock.
MUST_USE bool snapshot_log(const Transaction *t, const Object *table, Arena *arena, DeltaLog *out,
                           Diag *diag);
// The first step since the snapshot that concerns an object's folder or file; null if none does.
const JournalStep *snapshot_later_step(const Transaction *t, Str target);
// Whether one of the records from the place `known` on concerns something at or under `path`.
bool snapshot_news(const Transaction *t, size_t known, Str path);
// Has the cache forget what the vacuums that are known by now may have made untrue.
void snapshot_heed_vacuums(Transaction *t);

// lease.c
// In an object store, comes before the snapshot is chosen.
void lease_begin(Transaction *t);
// Fails if a vacuum may have taken the job's files for orphans.
MUST_USE bool lease_check(const Transaction *t, Diag *diag);
// The caller holds the journal's lock.
MUST_USE bool lease_snapshot(Transaction *t, Diag *diag);
// Comes before a table is read or written, and without that lock: a vacuum takes it second.
MUST_USE bool lease_without_record(Transaction *t, Diag *diag);

// authors.c
void authors_add(Transaction *t, Object *table);
// Adds to the body of a `commitInfo`.
void authors_store(Transaction *t, const Object *table, json_t *info);

// folders.c
// Whether the cache has the parent's listing for this snapshot.
MUST_USE bool folder_listing_holds(Transaction *t, const Object *parent, bool *out, Diag *diag);
// Puts it there. The caller holds the journal's lock, and knows all of its records.
MUST_USE bool folder_list(Transaction *t, Object *parent, Arena *arena, Diag *diag);
void folder_list_recorded(const Transaction *t, const Object *parent, NameList *listing);
// The names in a folder, and those of the definitions that have been taken from it since.
MUST_USE bool folder_names(Transaction *t, Str folder, Arena *arena, Strs *out, Diag *diag);

// lookup.c
bool lookup_is_lazy(const Transaction *t);
// Lists the children that are like `wanted`, or with a null one all.
MUST_USE bool lookup_list(Transaction *t, Object *parent, const ObjectKey *wanted, Diag *diag);

// names.c
// Adds a child of the snapshot to a listing that is not whole.
Object *object_add_stored(Transaction *t, Object *parent, ObjectKey key, Str path);
void object_set_listing(Transaction *t, Object *parent, const NameList *listing);
// The parent is listed. A child may not exist any more, and is null if it never did.
Object *object_child_at(Transaction *t, Object *parent, size_t place);
Object *object_child(Transaction *t, Object *parent, ObjectKey key);
// The child that exists and whose key clashes with this one; or null.
Object *object_rival(Transaction *t, Object *parent, ObjectKey key);
// A database, schema or table.
MUST_USE bool object_find(Transaction *t, ObjectName name, Object **out, Diag *diag);
// Its children are listed.
MUST_USE bool object_find_parent(Transaction *t, ObjectName name, Object **out, Diag *diag);
// The parent of `name`, with the children listed that are like `key`.
MUST_USE bool object_find_place(Transaction *t, ObjectName name, ObjectKey key, Object **out,
                                Diag *diag);
MUST_USE bool object_create(Transaction *t, Object *parent, ObjectKey key, Object **out,
                            Diag *diag);
MUST_USE bool object_drop(Transaction *t, Object *object, Diag *diag);
ObjectName object_name(const Object *object);
Str object_label(Arena *arena, const Object *object);  // database.schema.table

// namespaces.c
// The lake's namespaces once this transaction follows its last known record.
MUST_USE bool namespaces_after_commit(Transaction *t, json_t **out, Diag *diag);

// definition.c
MUST_USE bool definition_parse(Transaction *t, Object *object, Str text, Diag *diag);
bool definition_is_dropped(Str text);
// Adds the steps of one kind, STEP_UNDEFINE or STEP_DEFINE.
MUST_USE bool definitions_stage(Transaction *t, JournalStepKind kind, JournalRecord *record,
                                Diag *diag);

// region.c
void region_add(Arena *arena, Region *region, const Values *partition);  // Null for all of it.
Region region_of(Arena *arena, Tuples partitions);
bool region_is_empty(const Region *region);
bool region_holds(Arena *arena, const Region *region, Values partition);

// tables.c
DeltaSchema table_schema(const Table *table);
Object *table_object(const Transaction *t, const Table *table);  // Null if it is not the catalog's.
// Makes `table`, but for its name and folder, the new table at `name`.
MUST_USE bool table_create(Transaction *t, ObjectName name, Table table, Object **out, Diag *diag);
MUST_USE bool table_drop(Transaction *t, Object *table, Diag *diag);
MUST_USE bool table_check_access(Transaction *t, const Object *table, DeltaAccess access,
                                 Diag *diag);
// Other engines add partitions without declaring them.
void table_add_partitions_of_files(Arena *arena, Table *table);

// inserts.c
Insert *insert_open(Transaction *t, Object *table);

// settle.c
MUST_USE bool tables_settle(Transaction *t, Diag *diag);

// identity.c
Series *series_new(Transaction *t);
Series *series_open(Transaction *t, const Object *table);
// Whether the table has an IDENTITY column whose series its stored metadata does not name.
bool series_is_new(const Object *table);
void series_store(const Object *table, json_t *metadata);
// Adds the action that records how far the series has come, if `latest` does not say so.
void series_add_action(const Object *table, const DeltaSnapshot *latest, json_t *actions);
// Whether steps were taken from a series that `latest` has left behind.
bool series_was_restarted(const Object *table, const DeltaSnapshot *latest);

// changes.c
typedef struct {
    Object *object;
    json_t *file_actions;
    bool adds, removes, masks, redefines;
    json_t *actions;        // The whole Delta commit, once it is worked out.
    DeltaSnapshot *latest;  // If others have committed to the table: as far as that is checked.
} TableChange;
bool table_changes_schema(const Object *table);
const json_t *table_removed_files(const Object *table);  // Of the snapshot's; may be null.
// `*changed` is false if the transaction leaves the table as it was.
MUST_USE bool change_collect(Transaction *t, Object *table, TableChange *out, bool *changed,
                             Diag *diag);
// Works out the commit that follows `latest`, which is null if the table has no log.
MUST_USE bool change_describe(Transaction *t, TableChange *change, const DeltaSnapshot *latest,
                              const JournalRecord *record, Diag *diag);
// Checks the change against the table's latest version, and stages it to follow that.
MUST_USE bool change_stage(Transaction *t, TableChange *change, const JournalRecord *record,
                           JournalStep *out, bool *checkpoint_due, Diag *diag);

// feed.c
MUST_USE bool feed_add_action(Transaction *t, const Object *table, json_t *actions, Diag *diag);

// conflicts.c
// Sets E_CONFLICT, as in "another job has `done` `object`".
MUST_USE bool conflict(Transaction *t, const Object *object, const char *done, Diag *diag);
// Gives the state that the change will follow, which is null if the table is new, and the version
// that it will have, unless what others have done since the snapshot conflicts with it.
MUST_USE bool change_rebase(Transaction *t, TableChange *change, const DeltaSnapshot **out,
                            int64_t *next, Diag *diag);
// Whether a file that lies in one partition of `written` also lies in one of `wanted`.
bool ranges_fit(const Ranges *written, const Ranges *wanted);

// temp.c
MUST_USE bool temp_list(Transaction *t, Object *parent, Diag *diag);
int32_t temp_next_id(TempTables *temp_tables);
void temp_apply(Transaction *t, const TableChange *change);

// outputs.c
MUST_USE bool outputs_stage(Transaction *t, JournalRecord *record, Diag *diag);
