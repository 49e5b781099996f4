// What the files of `catalog` share: a transaction is a tree of the objects that it has looked at.
#pragma once

#include "catalog/catalog.h"
#include "catalog/staging.h"
#include "delta/schema.h"

// A table or some of its partitions.
typedef struct {
    bool whole;
    json_t *partitions;  // A set of partition keys; null if it is empty.
} Region;

typedef enum { LEVEL_LAKE, LEVEL_DATABASE, LEVEL_SCHEMA, LEVEL_TABLE } ObjectLevel;

typedef struct Object Object;
struct Object {
    Object *parent;
    ObjectLevel level;
    Str name, folder;
    bool existed;  // In the snapshot.
    bool exists;
    bool dropped;  // At some time in this transaction, though it may exist again.
    bool listed;
    LIST(Object *) children;

    // The rest is for tables.
    const DeltaSnapshot *base;  // Null until it is needed.
    const Table *opened;        // As in the snapshot; null until it is needed.
    const Table *table;         // As it is now.
    Region read, removed;       // Of the snapshot's rows.
    bool was_read;              // Even if no partition passed the filter.
    LIST(Insert *) inserts;
    int era;  // Goes up when what an insert settles stops holding.
};
typedef LIST(Object *) Objects;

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
    Step step;
} Output;

struct Transaction {
    Lake lake;
    Arena *arena;
    Staging *staging;
    Records records;  // The snapshot's, then those known to follow it.
    Object root;
    Objects tables;  // Those that were opened, created or dropped.
    LIST(Output) outputs;
    size_t settled_outputs;
    json_t *output_addresses;
    bool finished;
};

// snapshot.c
MUST_USE bool snapshot_list(Transaction *t, Object *parent, Diag *diag);
MUST_USE bool snapshot_load(Transaction *t, Object *table, Diag *diag);

// names.c
Object *object_add_child(Transaction *t, Object *parent, Str name);
MUST_USE bool object_find(Transaction *t, ObjectName name, Object **out, Diag *diag);
MUST_USE bool object_create(Transaction *t, ObjectName name, Object **out, Diag *diag);
ObjectName object_name(const Object *object);
Str object_label(Arena *arena, const Object *object);  // database.schema.table
// The lake's namespaces once this transaction follows its last known record.
MUST_USE bool namespaces_after_commit(Transaction *t, json_t **out, Diag *diag);
bool namespaces_changed(const Object *object);
// Sets E_CONFLICT, as in "another job has `done` `object`".
MUST_USE bool conflict(Transaction *t, const Object *object, const char *done, Diag *diag);

// tables.c
DeltaSchema table_schema(const Table *table);
bool region_is_empty(const Region *region);
bool region_holds(Arena *arena, const Region *region, Values partition);
// A job that reads a table and fills a new partition may rely on having found that one missing, so
// this counts it as read.
void table_note_new_partitions(Transaction *t, Object *table);
MUST_USE bool table_drop(Transaction *t, Object *table, Diag *diag);

// changes.c
typedef struct {
    Object *object;
    json_t *file_actions;
    bool adds, removes, redefines;
} TableChange;
// `*changed` is false if the transaction leaves the table as it was.
MUST_USE bool change_collect(Transaction *t, Object *table, TableChange *out, bool *changed,
                             Diag *diag);
// Checks the change against the table's latest version, and stages it to follow that.
MUST_USE bool change_stage(Transaction *t, const TableChange *change, const Record *record,
                           Step *out, bool *checkpoint_due, Diag *diag);

// outputs.c
MUST_USE bool outputs_stage(Transaction *t, Record *record, Diag *diag);
