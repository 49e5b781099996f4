// Merges a table's small files as it is written to. That is a transaction of its own, after the
// user's, so it cannot make a job conflict or fail.
#pragma once

#include "catalog/catalog.h"
#include "exec/connection.h"

typedef struct Upkeep Upkeep;

Upkeep *upkeep_open(Arena *arena);
void upkeep_note_write(Upkeep *upkeep, const Table *table);
// For when a job's arena is closed. It waits while the connection has a transaction open.
void upkeep_run(Upkeep *upkeep, Connection *c);
