// upkeep: the commands that look after a lake's tables. Each takes a table's name as T-SQL writes
// it, and gives its result set to the connection's client.
#pragma once

#include "catalog/past.h"
#include "exec/connection.h"
#include "upkeep/vacuum.h"

// The table's versions, newest first.
MUST_USE bool upkeep_history(Connection *c, Str table, int64_t most_versions, Diag *diag);
// With WHEN_LAST it brings back a dropped table.
MUST_USE bool upkeep_restore(Connection *c, Str table, When when, Diag *diag);
// With `full` it rewrites every file.
MUST_USE bool upkeep_optimize(Connection *c, Str table, bool full, Diag *diag);

// For these two, a `table` with a null `ptr` stands for the whole lake. They end with a note.
typedef void ShowNote(Str note);
MUST_USE bool upkeep_vacuum(Connection *c, Str table, VacuumOptions options, ShowNote *note,
                            Diag *diag);
// E_CORRUPT if it has shown a fault.
MUST_USE bool upkeep_verify(Connection *c, Str table, ShowNote *note, Diag *diag);
