// Change tracking: writes a table's change data feed, and answers CHANGETABLE from it.
#pragma once

#include "bind/change/change.h"

// Adds the writes of change data that must come before the commit. The transaction has settled.
MUST_USE bool bind_feeds(Arena *arena, Environment *environment, Job *out, Diag *diag);

BindStatement bind_tracking;
// Refuses `columns` as the table's next ones if its feed could not go on under them.
MUST_USE bool check_tracking_survives(Binder *b, const Table *table, Columns columns, Pos pos);
MUST_USE bool bind_change_table(Binder *b, const Query *query, Rel **out);
// CHANGE_TRACKING_CURRENT_VERSION() and CHANGE_TRACKING_MIN_VALID_VERSION(id). `*out` is null for
// any other call.
MUST_USE bool bind_tracking_function(Binder *b, const Node *call, const Expr **out);
bool is_tracking_function(Str name);

// Reads some files of the table's folder as these columns.
Rel *scan_table_files(Binder *b, const Table *table, Columns columns, DataFiles files);
// The places of the tracked key's columns.
MUST_USE bool tracked_key(Binder *b, const Table *table, Pos pos, Ints *out);
