// bind: gives a syntax tree its names and types, as relational trees and the places that their
// rows go. DDL acts on the transaction at once, so later statements see it; no row is touched.
#pragma once

#include "bind/rel.h"
#include "bind/session.h"
#include "table/changer.h"
#include "table/parquet_writer.h"
#include "text/writer.h"
#include "tsql/parse/batches.h"

typedef enum { WRITE_RESULT, WRITE_TEXT, WRITE_PARQUET, WRITE_TABLE, WRITE_CHANGES } WriteKind;

// Rows and where they go.
typedef struct {
    WriteKind kind;
    Pos pos;
    Str name;  // Of the file or table.
    Rel *rows;
    TextTarget text;
    ParquetTarget parquet;
    TableTarget table;
    ChangeTarget change;
    bool uncounted;  // Its rows are not among those of @@ROWCOUNT.
} Write;

// All that one transaction runs.
typedef struct {
    RelMaker maker;
    LIST(Write) writes;
} Job;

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
    ObjectName place;  // The current database and schema, which USE changes.
    Str home_schema;   // A module's own, where its one-part names are looked for first.
} Environment;

MUST_USE bool bind_job(Arena *arena, Environment *environment, Statements statements, Job *out,
                       Diag *diag);

// Whether one of the statements declares the variable that a setting names.
bool statements_declare(Statements statements, Str name);

// The name's parts, with dots between them.
Str object_text(Arena *arena, ObjectName name);
