// Binds what defines tables and adds rows to them.
#pragma once

#include "bind/query/query.h"

BindStatement bind_insert, bind_truncate, bind_use, bind_create_namespace, bind_drop,
    bind_create_table, bind_create_index, bind_add_indexes, bind_drop_index, bind_drop_constraint,
    bind_statistics, bind_add_partitions, bind_drop_partitions, bind_add_columns, bind_add_default,
    bind_alter_column, bind_drop_columns, bind_rename_column, bind_alter_options, bind_rebuild,
    bind_rename, bind_transfer, bind_split_range, bind_merge_range, bind_switch;

// The full name, as a script would write it.
Names written_name(Binder *b, ObjectName name, Pos pos);

// Makes a new row of a T-SQL table from `given` values for the `listed` columns; with none listed,
// for all but the IDENTITY column. A null among `given` is DEFAULT. `*out` has one value for each
// of the table's columns: stored by the language's rule, a default, an identity or null.
MUST_USE bool bind_new_row(Binder *b, const Table *table, Names listed, Exprs given, Pos pos,
                           Exprs *out);
// The column's default as it is stored, or else NULL.
MUST_USE bool bind_column_default(Binder *b, const Column *column, Pos pos, const Expr **out);
// `given`, which the IDENTITY series will then never give.
const Expr *identity_given(Binder *b, const Table *table, const Column *column, const Expr *given);
// Makes sure that the series gives neither `value` nor one before it.
MUST_USE bool identity_skip(Transaction *transaction, const Table *table, Identity identity,
                            Int128 value, Diag *diag);

int identity_place(Columns columns);  // -1 if there is none.

// These three do the same work in bulk, for rows that other processes compute.
typedef enum { IDENTITY_UNUSED, IDENTITY_DRAWN, IDENTITY_GIVEN } IdentityUse;
// The column's value, with 0 for one that is drawn. It no longer needs the transaction.
const Expr *identity_detach(Arena *arena, const Expr *value, IdentityUse *use);
// Draws a value for each row of the files. The function gives it for the row's id.
MUST_USE bool identity_for_files(Binder *b, const Table *table, DataFiles files,
                                 const Function **out);
// Keeps the series clear of the values that new files have in the column at `place`.
MUST_USE bool identity_skip_files(Binder *b, const Table *table, DataFiles files, size_t place);

// The table that the statement alters, empties or inserts into.
MUST_USE bool bind_subject(Binder *b, const Statement *s, const Table **out);
// Fails for a table whose rows only LOAD INTO may change.
MUST_USE bool check_not_loaded(Binder *b, const Table *table, Pos pos);

// The statement's query, and the columns of a table that is made from it.
MUST_USE bool bind_query_columns(Binder *b, const Statement *s, Rel **rows, Columns *out);
MUST_USE bool add_table_column(Binder *b, Columns *columns, Column column, Pos pos);
// Adds the named column's place to `seen`, which must not have it yet.
MUST_USE bool bind_key_column(Binder *b, Columns columns, Name name, Ints *seen);
Rel *project_as(Binder *b, Rel *rows, const Expr *const *values, Columns columns);
// `rows` has the table's columns, in their types.
MUST_USE bool add_insert(Binder *b, TableTarget target, Rel *rows, Pos pos);
MUST_USE bool truncate_table(Binder *b, const Table *table, const Values *partition);
MUST_USE bool bind_layout(Binder *b, const LayoutDef *definition, Columns columns, Layout *out);
MUST_USE bool bind_declared_partition(Binder *b, const Table *table, const PartitionDef *definition,
                                      Values *out);

MUST_USE bool partition_exists(Binder *b, const Table *table, const PartitionDef *definition,
                               bool *out);

// The exact number of rows in each RANGE partition; a table without ranges has one. It reads only
// files that may span partitions or lack a row count, which other engines write.
typedef LIST(int64_t) RowCounts;
MUST_USE bool table_partition_rows(Binder *b, const Table *table, RowCounts *out);
