// The procedures that every database has.
#pragma once

#include "exec/script/script.h"

// `arena` lasts for the call.
typedef bool RunProcedure(Frame *f, Arena *arena, const Statement *call);

typedef struct {
    const char *names;
    RunProcedure *run;
    const char *parameters, *body;  // For one that is written in T-SQL.
} SystemProcedure;

// catalog_procedures.c. It ends with an empty row.
extern const SystemProcedure catalog_procedures[];

// prepared.c
RunProcedure execute_sql, prepare_sql, prepare_and_execute, execute_prepared, unprepare;

// describe.c
RunProcedure describe_first_result, describe_parameters;
// Sends the columns of the batch's first result set, if that can be known, with no rows.
MUST_USE bool send_first_columns(Frame *f, Arena *arena, Str text, Str declarations);
