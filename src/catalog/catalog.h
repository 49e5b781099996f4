// catalog: databases, schemas and tables, and the commit that changes them and a job's output
// files together or not at all.
// Invariants:
//   1. A transaction reads one snapshot of the whole lake. Its own changes show in names and
//      definitions at once, but in a table's `files` only after `transaction_settle`.
//   2. Changes stay in memory until `transaction_commit`. Closing the arena without a commit
//      removes whatever was staged.
//   3. No two objects in one place have names that differ only in case.
#pragma once

#include "base/parquet_reader.h"
#include "base/runtime.h"
#include "catalog/layout.h"
#include "catalog/object_name.h"
#include "delta/data_file.h"
#include "store/store.h"

// Holds a connection's #temp tables, in its `dbo`. It is not among the lake's databases.
#define TEMP_DATABASE "tempdb"
// Holds tarn's own tables and definitions, in its `dbo`. It is not listed either, but is stored and
// committed like any database.
#define STATE_DATABASE "tarn state"

// What every object has. The id is above 0, unique in its database and kept through renames.
typedef struct {
    int32_t id;
    int64_t created_us, modified_us;
} Stamp;

// Never changes: altering a table makes a new Table. It lasts until the transaction settles a
// change to it.
typedef struct {
    ObjectName name;  // As it was spelled at creation.
    Str folder;       // A lake path.
    Columns columns;  // With their declared types.
    Layout layout;
    DataFiles files;
    Stamp stamp;
    bool created;  // In this transaction, since it last settled.
    bool is_past;  // An earlier version, only for reading.
} Table;

// A copy with no files, to which a caller adds those that it means to read.
static inline Table *table_without_files(Arena *arena, const Table *table) {
    Table *part = arena_copy(arena, table, sizeof *table);
    part->files = (DataFiles){0};
    return part;
}

typedef struct Transaction Transaction;
typedef struct roaring_bitmap_s roaring_bitmap_t;

// Finishes a commit that an earlier process left half published. `master` always exists, and
// every database has `dbo`.
MUST_USE bool transaction_begin(Arena *arena, Runtime *runtime, Store *store, ParquetReader *reader,
                                Transaction **out, Diag *diag);
MUST_USE bool transaction_commit(Transaction *t, Diag *diag);
// The same snapshot without any of the transaction's changes, only for reading.
Transaction *transaction_look_back(Transaction *t);
// Ends a statement: tables that are opened from now on show its rows, and nothing that it lent is
// borrowed any more.
MUST_USE bool transaction_settle(Transaction *t, Diag *diag);
// Takes back all that was done since the transaction last settled, and forgets what was lent.
void transaction_undo_statement(Transaction *t);
// Settles if `keep`. Otherwise, or if that fails, it undoes the statement and gives false.
MUST_USE bool transaction_end_statement(Transaction *t, bool keep, Diag *diag);
// Says, before any change, that the transaction only moves rows between files. It then conflicts
// only with a change to a table's metadata or to a file that it removes, and readers not with it.
void transaction_only_rearranges(Transaction *t);

// Names the statement that makes the changes from now on, for the tables' histories. `operation` is
// Delta's word for it, or null to go by what it does. With no `text`, `pos` must outlast them.
void transaction_note_statement(Transaction *t, const char *operation, Str text, Pos pos);

// A connection's #temp tables. They lie in the scratch folder, are never synced, follow commits
// and rollbacks, and go when `arena` closes.
typedef struct TempTables TempTables;
TempTables *temp_tables_open(Arena *arena);
// Other machines will read and write them, so an object store holds them among its staged files.
void temp_tables_share(TempTables *temp_tables);
void transaction_attach(Transaction *t, TempTables *temp_tables);

// Spares a connection's transactions from reading again what no one has changed. One transaction
// uses it at a time, from before its first look at the lake until its arena closes.
typedef struct CatalogCache CatalogCache;
CatalogCache *catalog_cache_open(Arena *arena);
void transaction_use_cache(Transaction *t, CatalogCache *cache);

// The names of the databases (`parent` is empty), of a database's schemas or of a schema's tables.
// `parent` exists and is spelled exactly, as are all names below. The list is shared.
MUST_USE bool catalog_list(Transaction *t, ObjectName parent, Strs *out, Diag *diag);
// At least those of them that differ from `like` only in case, which may take far fewer requests.
MUST_USE bool catalog_list_like(Transaction *t, ObjectName parent, Str like, Strs *out, Diag *diag);
MUST_USE bool catalog_open_table(Transaction *t, ObjectName name, const Table **out, Diag *diag);
// Works even if the table cannot be opened.
MUST_USE bool catalog_table_folder(Transaction *t, ObjectName name, Str *out, Diag *diag);
// The latest version of the Delta table in any folder, only for reading. It lives in `arena`, and
// its name is the folder. E_NOT_FOUND if there is none.
MUST_USE bool catalog_open_folder(Transaction *t, Str folder, Arena *arena, const Table **out,
                                  Diag *diag);

// The id of a database, or of a schema in its database. `master` and `dbo` have 1.
MUST_USE bool catalog_namespace_id(Transaction *t, ObjectName name, int32_t *out, Diag *diag);

// A database or a schema, whose parent exists.
MUST_USE bool catalog_create_namespace(Transaction *t, ObjectName name, Diag *diag);
MUST_USE bool catalog_create_table(Transaction *t, ObjectName name, Columns columns,
                                   const Layout *layout, const Table **out, Diag *diag);
// A database, schema or table, with all that it holds; not `master`, nor a `dbo` alone.
MUST_USE bool catalog_drop(Transaction *t, ObjectName name, Diag *diag);
// Gives the table a new definition, and keeps its files. Here and at creation, the lists in
// `columns` and `layout` are borrowed until the transaction settles, and the catalog decides
// `buckets` and `boundaries`.
MUST_USE bool catalog_alter_table(Transaction *t, const Table *table, Columns columns,
                                  const Layout *layout, const Table **out, Diag *diag);
// Removes the rows of one partition, or with a null `partition` all rows, those of this
// transaction's earlier inserts too.
MUST_USE bool catalog_truncate(Transaction *t, const Table *table, const Values *partition,
                               Diag *diag);

// Lets the next insert settle the buckets anew. The old files then count as holding any bucket.
const Table *catalog_unsettle(Transaction *t, const Table *table);

// Gives the table a name that is free, in the same database. No row is read or written.
MUST_USE bool catalog_rename_table(Transaction *t, const Table *table, ObjectName to, Diag *diag);

// These three take one of `table->files`, which counts as read.
MUST_USE bool catalog_remove_file(Transaction *t, const Table *table, const DataFile *file,
                                  Diag *diag);
// Keeps the file under a deletion vector. `deleted` holds all of its deleted rows, old and new.
// The file's `rows` must be known.
MUST_USE bool catalog_mask_file(Transaction *t, const Table *table, const DataFile *file,
                                const roaring_bitmap_t *deleted, Diag *diag);
// Hands the file, with its statistics, tags and deletion vector, to a table with the same columns.
MUST_USE bool catalog_move_file(Transaction *t, const Table *table, const DataFile *file,
                                const Table *to, Diag *diag);
// The rows that the file's deletion vector masks; empty if it has none. Lives in `arena`.
// Thread-safe.
MUST_USE bool table_deleted_rows(Store *store, const Table *table, const DataFile *file,
                                 Arena *arena, roaring_bitmap_t **out, Diag *diag);

// Reserves `count` steps of the table's IDENTITY series, counted from 0, which no other job gets
// until TRUNCATE restarts it. Thread-safe.
MUST_USE bool catalog_reserve_identity(Transaction *t, const Table *table, int64_t count,
                                       int64_t *first, Diag *diag);
// Makes sure that no step below `end` is given out from now on. Thread-safe.
MUST_USE bool catalog_skip_identity(Transaction *t, const Table *table, int64_t end, Diag *diag);

// Notes that the job's result depends on these partitions (null: on the whole table), so that
// another job's commit to them is a conflict if this job changes the table.
void catalog_note_read(Transaction *t, const Table *table, const Tuples *partitions);

// An insert takes its place among the transaction's changes when it is compiled, and gets its
// files when it has run.
typedef struct Insert Insert;
MUST_USE bool catalog_begin_insert(Transaction *t, const Table *table, Insert **out, Diag *diag);
// An insert of only rows that the table had, which its constraints need not be checked for.
MUST_USE bool catalog_begin_rewrite(Transaction *t, const Table *table, Insert **out, Diag *diag);
// The layout to write with: the table's, or as an earlier insert that has run settled it.
const Layout *insert_layout(const Insert *insert);
// Names a new data file in a partition, for removal unless the transaction commits. Thread-safe.
// The result is relative to the table's folder.
Str insert_stage_file(Insert *insert, Values partition);
// `settled` is the layout that the files were written with. Both are borrowed until it settles.
void insert_finish(Insert *insert, DataFiles files, const Layout *settled);
DataFiles insert_files(const Insert *insert);  // None until it is finished.

// Gives the path to write an output file at; the commit moves it to `path`. Thread-safe.
MUST_USE bool catalog_stage_output(Transaction *t, Str path, Str *staged, Diag *diag);
typedef struct {
    Str path, staged;
} StagedOutput;
typedef LIST(StagedOutput) StagedOutputs;
// Those of the statements that have settled.
StagedOutputs catalog_staged_outputs(const Transaction *t, Arena *arena);
