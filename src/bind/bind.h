// bind: gives a syntax tree its names and types, as relational trees and the places that their
// rows go. DDL acts on the transaction at once, so later statements see it; no row is touched.
#pragma once

#include "bind/rel.h"
#include "expr/language.h"
#include "table/writer.h"
#include "text/writer.h"

typedef enum { WRITE_RESULT, WRITE_TEXT, WRITE_TABLE } WriteKind;

// Rows and where they go.
typedef struct {
    WriteKind kind;
    Pos pos;
    Str name;  // Of the file or table.
    Rel *rows;
    TextTarget text;
    TableTarget table;
} Write;

// All that one transaction runs.
typedef struct {
    RelMaker maker;
    LIST(Write) writes;
} Job;

// `--set NAME=VALUE`
typedef struct {
    Str name, value;
} Setting;
typedef LIST(Setting) Settings;

typedef struct {
    const Language *language;
    Store *store;
    Transaction *transaction;
    Evaluator *evaluator;
    Settings settings;
    int64_t now_us;
    ObjectName place;  // The current database and schema, which USE changes.
} Environment;

MUST_USE bool bind_job(Arena *arena, Environment *environment, Statements statements, Job *out,
                       Diag *diag);

// Whether one of the statements declares the variable that a setting names.
bool statements_declare(Statements statements, Str name);

// The name's parts, with dots between them.
Str object_text(Arena *arena, ObjectName name);
