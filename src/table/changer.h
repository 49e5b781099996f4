// Applies the rows of UPDATE, DELETE and MERGE to a table, touching only the files that it must.
#pragma once

#include "table/writer.h"

// Each row of a batch is one row that the statement affects.
typedef struct {
    TableTarget target;
    Transaction *transaction;
} ChangeTarget;

MUST_USE bool table_changer_open(Arena *arena, Runtime *runtime, const ChangeTarget *target,
                                 Sink **out, Diag *diag);
