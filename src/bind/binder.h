// What the files of `bind` share.
#pragma once

#include "bind/bind.h"
#include "bind/scope.h"
#include "catalog/definition.h"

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

struct Binder {
    Typer typer;  // First, so that its callbacks can find the binder.
    Arena *arena;
    Diag *diag;
    Environment *environment;
    const Language *language;
    Transaction *transaction;
    Job *job;
    RelMaker *maker;
    const Statement *statement;  // That is being bound.
    const Scope *scope;
    NAMED_LIST(Variable) variables;
    LIST(TableState) tables;
    Rels scans;
    struct QueryState *query;       // Of the query that is being bound.
    struct Expansions *expansions;  // Of views and functions.
    struct Lookup *lookups;         // Of the functions about the catalog.
    const struct Code *declared;    // The latest of DECLARE FUNCTION and its kin.
    Strs exports;                   // Of the package that is being imported.
    const struct When *past;        // Of the table or view that is being read with AS OF.
    bool returned;                  // The rest of the body is passed over.
    bool lists_view_columns;        // A view of sys.columns must not list itself without end.
    bool empty_string_is_null;
};

Binder *binder_open(Arena *arena, Environment *environment, Job *job, Diag *diag);

// Runs a small query now. Its nodes cannot be used again.
MUST_USE bool fetch_rows(Binder *b, Rel *rows, Tuples *out);

// object.c: databases, schemas and tables
// Completes the name and spells what exists of it as the catalog does. Its parents must exist.
MUST_USE bool bind_object(Binder *b, Names written, ObjectLevel level, ObjectName *out,
                          bool *exists);
MUST_USE bool bind_existing(Binder *b, Names written, ObjectLevel level, ObjectName *out);
MUST_USE bool bind_table(Binder *b, Names written, const Table **out);
TableState *table_state(Binder *b, const Table *table);
Rel *table_scan(Binder *b, const Table *table, Pos pos);

// As `catalog_find_definition`, but minds case if the language does.
MUST_USE bool find_definition(Binder *b, ObjectName name, DefinitionKind kind,
                              const Definition **out);
// The view, procedure, function or external table of this name; `*out` is null if there is none.
MUST_USE bool bind_definition(Binder *b, Names written, const Definition **out);

// named.c: a rowset variable, common table, table, view or external table
MUST_USE bool bind_named(Binder *b, const Query *query, Rel **out);

// system/connection.c: a T-SQL variable or @@name. `*out` is null if there is none.
MUST_USE bool bind_session_variable(Binder *b, Name name, const Expr **out);

// calls.c: `Typer.call`
MUST_USE bool bind_call(Typer *t, const Node *node, const Expr **out);
// Types the call's arguments where it stands. DEFAULT, for a user's function, gives a null one.
MUST_USE bool bind_call_arguments(Binder *b, const Node *call, Exprs *out);

// There is one for each kind of statement.
typedef bool BindStatement(Binder *b, const Statement *s);
// Tells the tables' histories that the changes from now on are this statement's.
void note_statement(Binder *b, const Statement *s);
// Takes any kind, and gives a failure its trail.
MUST_USE bool bind_statement(Binder *b, const Statement *s);
MUST_USE bool bind_statements(Binder *b, Statements statements);
// Fails if the parser noted something in it that tarn cannot run.
MUST_USE bool check_runnable(Binder *b, const Statement *s);
