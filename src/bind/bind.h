// bind: gives a syntax tree its names and types, as relational trees and the places that their
// rows go. DDL acts on the transaction at once, so later statements see it; no row is touched.
#pragma once

#include "base/wire.h"
#include "bind/rel.h"
#include "bind/session.h"
#include "table/change/changer.h"
#include "table/parquet_writer.h"
#include "text/write/writer.h"
#include "tsql/parse/batches.h"

typedef enum {
    WRITE_RESULT,
    WRITE_TEXT,
    WRITE_PARQUET,
    WRITE_TABLE,
    WRITE_CHANGES,
    WRITE_REDUCED
} WriteKind;

// Turns sorted rows into changes of several tables.
typedef struct Reducer Reducer;
struct Reducer {
    LIST(ChangeTarget) targets;
    // There is a changer for each target, which the sink finishes.
    Sink *(*open)(Reducer *reducer, Arena *arena, Sink **changers);

    // On vertices, each takes the rows of some keys, and has spools in place of the changers.
    Exprs keys;  // Over the write's rows.
    const Portable *portable;
    LIST(TableTarget) spools;
    bool is_helper;  // Another vertex writes the rows that belong to no key.
    // Writes what a vertex has found out, or reads that and adds it to the coordinator's.
    void (*add_up)(Wire *w, Reducer *reducer);
};

// A sink that writes nothing, and whose findings on several vertices add up as a reducer's do.
typedef struct Summary Summary;
struct Summary {
    Sink sink;
    const Portable *portable;
    void (*add_up)(Wire *w, Summary *summary);
};

// Rows and where they go.
typedef struct {
    WriteKind kind;
    Pos pos;
    Str name;  // Of the file or table.
    Rel *rows;
    TextTarget text;
    ParquetTarget parquet;
    // Of a file set: there is a file for each value of a last column, by which the rows are sorted.
    // That column holds paths as a script would spell them.
    struct FileStager *file_set;
    bool fills_folder;  // Several files beside `name` will do as well as one.
    TableTarget table;
    ChangeTarget change;
    Reducer *reducer;
    struct Piece *piece;  // On a vertex, in place of all those: its part of the write.
    Sink *sink;           // Takes a result in place of the client.
    Summary *summary;     // The same, if it is one.
    bool uncounted;       // Its rows are not among those of @@ROWCOUNT.
} Write;

// One use of a view, function or procedure, for which its text was parsed anew.
typedef struct {
    const Script *body;
    Pos call;
    ObjectKind object;
    Str name;
} Inlined;

// All that one transaction runs.
typedef struct {
    RelMaker maker;
    LIST(Write) writes;
    LIST(Inlined) inlined;
    const Script *script;  // Null if there is no statement.
    Str id;                // For @@JobInfo.
    Strs resources;        // The paths that DEPLOY RESOURCE named.
} Job;

// Passes `ok` on. A failure inside a body gets the trail of the calls that led there.
MUST_USE bool job_trace(const Job *job, bool ok, Diag *diag);

// Runs a query for the binder, in the job's transaction. It can run once only.
typedef struct RowFetcher RowFetcher;
struct RowFetcher {
    bool (*fetch)(RowFetcher *fetcher, RelMaker *maker, Rel *rows, Tuples *out, Diag *diag);
};

typedef struct {
    const Language *language;
    Runtime *runtime;
    ParquetReader *parquet_reader;
    RowFetcher *fetcher;
    Session *session;
    Store *store;
    Transaction *transaction;
    Evaluator *evaluator;
    Settings settings;
    int64_t now_us;
    bool on_cluster;   // Plans run on Spark's vertices, as far as they can.
    ObjectName place;  // The current database and schema, which USE changes.
    Str home_schema;   // A module's own, where its one-part names are looked for first.
} Environment;

MUST_USE bool bind_job(Arena *arena, Environment *environment, Statements statements, Job *out,
                       Diag *diag);

// Values for a script's variables and conditions: expressions that are computable, over each row
// of the job's one result, or over nothing if it has none.
typedef struct {
    Job job;
    Fields fields;
    Exprs values;
    bool row_by_row;  // Otherwise only the last row matters.
} Computation;

// Whether binding it needs a transaction.
bool node_reads_lake(const Node *node);
// One value, converted to `*type`; or a condition, if `type` is null.
MUST_USE bool bind_computation(Arena *arena, Environment *environment, const Node *node,
                               const Type *type, Computation *out, Diag *diag);
// SELECT @a = ..., @b = ...
MUST_USE bool bind_assignments(Arena *arena, Environment *environment, const Statement *s,
                               Computation *out, Diag *diag);

// A stored view, procedure or function, parsed.
typedef struct {
    ObjectName name;
    int32_t id;
    const Statement *statement;
} Module;

// All of `*out` lives in `arena`.
MUST_USE bool bind_procedure(Arena *arena, Environment *environment, Names name, Module *out,
                             Diag *diag);
MUST_USE bool bind_table_name(Arena *arena, Environment *environment, Names name, const Table **out,
                              Diag *diag);

// Whether one of the statements declares the variable that a setting names.
bool statements_declare(Statements statements, Str name);
