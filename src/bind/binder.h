// What the files of `bind` share.
#pragma once

#include "bind/bind.h"

// A column that an expression can name.
typedef struct {
    Strs qualifier;  // Its source's alias or full name.
    Str name;
    const Expr *value;
    int id;  // Of its field, if it comes from FROM.
} Visible;

// A name is looked for in `outer` only if this scope lacks it.
typedef struct Scope Scope;
struct Scope {
    LIST(Visible) columns;
    const Scope *outer;
};

// A scalar variable, a rowset variable or a common table.
typedef struct {
    Str name;
    const Expr *value;
    Rel *rows;
} Variable;

// What the job has done so far to a table's rows.
typedef struct {
    Str folder;
    bool inserted;  // By an INSERT, which later reads must not miss.
    bool emptied;   // The rows that it had before the job are gone.
    Rels added;     // Since then.
    bool unknown;   // Partitions were emptied or stray rows handled, so the above is not all.
    Rel *before;    // After a rewrite: the rows from before the job, with the new columns.
    size_t insert;  // One past the write that a like insert can join, or 0.
} TableState;

typedef struct {
    Typer typer;  // First, so that its callbacks can find the binder.
    Arena *arena;
    Diag *diag;
    Environment *environment;
    const Language *language;
    Transaction *transaction;
    Job *job;
    RelMaker *maker;
    const Scope *scope;
    LIST(Variable) variables;
    LIST(TableState) tables;
    Rels scans;
    bool empty_string_is_null;
} Binder;

// scope.c: columns and variables
void typer_connect(Binder *b);
bool names_match(const Binder *b, Str a, Str c);
void scope_add(Binder *b, Scope *scope, Strs qualifier, Fields fields);
bool qualifier_matches(const Binder *b, Strs qualifier, Names written);
const Variable *variable_find(const Binder *b, Str name);
MUST_USE bool variable_missing(Binder *b, Name name);
// The place of the named column, which must exist.
MUST_USE bool bind_column_name(Binder *b, Columns columns, Name name, int *out);
MUST_USE bool check_distinct_names(Binder *b, Fields fields, Pos pos);

// value.c: expressions, by the language's rules
MUST_USE bool bind_value(Binder *b, const Scope *scope, const Node *node, const Expr **out);
MUST_USE bool bind_condition(Binder *b, const Scope *scope, const Node *node, const Expr **out);
MUST_USE bool refuse_aggregate(Binder *b, const Expr *e, const char *clause);
MUST_USE bool bind_assign(Binder *b, const Expr *e, Type to, Pos pos, const Expr **out);
// A `type` of TYPE_NULL takes the expression's own.
MUST_USE bool bind_constant(Binder *b, const Node *node, Type type, Value *out);
MUST_USE bool evaluate(Binder *b, const Expr *e, Value *out);

// object.c: databases, schemas and tables
typedef enum { LEVEL_DATABASE = 1, LEVEL_SCHEMA, LEVEL_TABLE } Level;
// Completes the name and spells what exists of it as the catalog does. Its parents must exist.
MUST_USE bool bind_object(Binder *b, Names written, Level level, ObjectName *out, bool *exists);
MUST_USE bool bind_existing(Binder *b, Names written, Level level, ObjectName *out);
MUST_USE bool bind_table(Binder *b, Names written, const Table **out);
TableState *table_state(Binder *b, const Table *table);
Rel *table_scan(Binder *b, const Table *table, Pos pos);

// query.c, select.c, from.c, group.c, set.c
MUST_USE bool bind_query(Binder *b, const Query *query, Rel **out);
// Converts each row to `targets`.
MUST_USE bool bind_values_as(Binder *b, const Query *query, Columns targets, Rel **out);
MUST_USE bool bind_aliases(Binder *b, Names aliases, Pos pos, Rel **rel);
MUST_USE bool bind_select(Binder *b, const Query *query, Rel **out);
// Sorts a finished query by its own columns.
MUST_USE bool bind_ordering(Binder *b, const Ordering *ordering, Rel **rel);
MUST_USE bool bind_from(Binder *b, const Select *select, Scope *scope, Rel **out);
// `on` may be null.
Rel *join_on(Binder *b, JoinKind kind, Rel *left, Rel *right, const Expr *on);
// Groups `*rel` by `keys`, and rewrites `uses` to read the groups.
MUST_USE bool bind_grouping(Binder *b, const Scope *scope, Exprs keys, Exprs uses, Rel **rel);
MUST_USE bool bind_distinct(Binder *b, Rel **rel);
MUST_USE bool bind_set(Binder *b, const Query *query, Rel **out);

// files.c, text_options.c
MUST_USE bool bind_extract(Binder *b, const Query *query, Rel **out);
MUST_USE bool bind_text_dialect(Binder *b, const Node *call, PathUse use, TextDialect *out);

// One for each kind of statement.
typedef bool BindStatement(Binder *b, const Statement *s);
BindStatement bind_output, bind_insert, bind_truncate, bind_use, bind_create_namespace, bind_drop,
    bind_create_table, bind_create_index, bind_statistics, bind_add_partitions,
    bind_drop_partitions, bind_add_columns, bind_drop_columns, bind_rebuild;

// ddl.c, insert.c, layout.c, partition.c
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
