// check: finds what is in the way of running a project's scripts, by binding them.
// Invariants:
//   1. No row is written and nothing is committed: each script has a transaction that is dropped.
//   2. Each script is judged alone, on the lake as it is, with those objects added that it needs
//      and that other scripts create. So their order, and what others drop, does not matter.
#pragma once

#include "exec/connection.h"

// Later ones are worse. The first three do not keep a script from running.
typedef enum {
    FINDING_INPUT,  // An input file is not here.
    FINDING_NOTE,
    FINDING_UNCHECKED,  // Only a run can tell.
    FINDING_UNSUPPORTED,
    FINDING_ERROR,
    FINDING_KINDS
} FindingKind;

typedef struct {
    FindingKind kind;
    Str file;  // The script's, or one that it includes.
    int line, column;
    int number;  // T-SQL's, or 0.
    Str message, hint;
    Str cause;  // The same for findings of one sort.
} Finding;

typedef struct {
    Script script;
    Dialect dialect;
    LIST(Finding) findings;  // In the order of their lines.
} CheckedScript;
typedef LIST(CheckedScript) CheckedScripts;

// Fails only if the lake cannot be read. The findings live in `arena`.
MUST_USE bool check_project(Arena *arena, Runtime *runtime, const ConnectionOptions *options,
                            CheckedScripts scripts, Diag *diag);

// Adds a finding unless the script has it already. One missing thing is reported once.
void finding_add(Arena *arena, CheckedScript *script, FindingKind kind, const Diag *diag);

// A batch of T-SQL, or all of a U-SQL script.
typedef struct {
    Statements statements;
    const Diag *failure;  // Null if it parses.
    Str unset;            // A $(name) with no value, which may explain the failure.
} ParsedBatch;
typedef LIST(ParsedBatch) ParsedBatches;

ParsedBatches parse_batches(Arena *arena, const ConnectionOptions *options, const Script *script,
                            Dialect dialect);
