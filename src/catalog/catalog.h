// catalog: databases, schemas and tables, and the commit that changes them and a job's output
// files together or not at all.
// Invariants:
//   1. A transaction reads one snapshot of the whole lake. Its own changes show in names and
//      definitions at once, but a table's `files` are always the snapshot's.
//   2. Changes stay in memory until `transaction_commit`. Closing the arena without a commit
//      removes whatever was staged.
//   3. No two objects in one place have names that differ only in case.
#pragma once

#include "base/parquet_reader.h"
#include "base/runtime.h"
#include "catalog/layout.h"
#include "delta/data_file.h"
#include "store/store.h"

// Trailing parts are empty to name a database or a schema.
typedef struct {
    Str database, schema, table;
} ObjectName;

// Never changes: altering a table makes a new Table.
typedef struct {
    ObjectName name;  // As it was spelled at creation.
    Str folder;       // A lake path.
    Columns columns;  // With their declared types.
    Layout layout;
    DataFiles files;
    bool created;  // Earlier in this transaction.
} Table;

typedef struct Transaction Transaction;

// Finishes a commit that an earlier process left half published. `master` always exists, and
// every database has `dbo`.
MUST_USE bool transaction_begin(Arena *arena, Runtime *runtime, Store *store, ParquetReader *reader,
                                Transaction **out, Diag *diag);
MUST_USE bool transaction_commit(Transaction *t, Diag *diag);

// The names of the databases (`parent` is empty), of a database's schemas or of a schema's tables.
// `parent` exists and is spelled exactly, as are all names below.
MUST_USE bool catalog_list(Transaction *t, ObjectName parent, Strs *out, Diag *diag);
MUST_USE bool catalog_open_table(Transaction *t, ObjectName name, const Table **out, Diag *diag);

// A database or a schema, whose parent exists.
MUST_USE bool catalog_create_namespace(Transaction *t, ObjectName name, Diag *diag);
MUST_USE bool catalog_create_table(Transaction *t, ObjectName name, Columns columns,
                                   const Layout *layout, const Table **out, Diag *diag);
// A database, schema or table, with all that it holds; not `master`, nor a `dbo` alone.
MUST_USE bool catalog_drop(Transaction *t, ObjectName name, Diag *diag);
// Gives the table a new definition, and keeps its files. Here and at creation, the lists in
// `columns` and `layout` are borrowed until the commit, and the catalog decides `buckets` and
// `boundaries`.
MUST_USE bool catalog_alter_table(Transaction *t, const Table *table, Columns columns,
                                  const Layout *layout, const Table **out, Diag *diag);
// Removes the rows of one partition, or with a null `partition` all rows, those of this
// transaction's earlier inserts too.
MUST_USE bool catalog_truncate(Transaction *t, const Table *table, const Values *partition,
                               Diag *diag);

// Notes that the job's result depends on these partitions (null: on the whole table), so that
// another job's commit to them is a conflict if this job changes the table.
void catalog_note_read(Transaction *t, const Table *table, const Tuples *partitions);

// An insert takes its place among the transaction's changes when it is compiled, and gets its
// files when it has run.
typedef struct Insert Insert;
MUST_USE bool catalog_begin_insert(Transaction *t, const Table *table, Insert **out, Diag *diag);
// The layout to write with: the table's, or as an earlier insert that has run settled it.
const Layout *insert_layout(const Insert *insert);
// Names a new data file in a partition, for removal unless the transaction commits. Thread-safe.
// The result is relative to the table's folder.
Str insert_stage_file(Insert *insert, Values partition);
// `settled` is the layout that the files were written with. Both must outlive the transaction.
void insert_finish(Insert *insert, DataFiles files, const Layout *settled);

// Gives the path to write an output file at; the commit moves it to `path`.
MUST_USE bool catalog_stage_output(Transaction *t, Str path, Str *staged, Diag *diag);
