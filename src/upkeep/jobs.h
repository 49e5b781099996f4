// The commands that show what a lake remembers of past jobs.
#pragma once

#include "exec/connection.h"

// Gives the connection's client a result set of the newest, the very newest first.
MUST_USE bool upkeep_jobs(Connection *c, size_t most, Diag *diag);
// As `lineage_load`, for a table's name as T-SQL writes it.
MUST_USE bool upkeep_lineage(Connection *c, Str table, Arena *arena, json_t **out, Diag *diag);
