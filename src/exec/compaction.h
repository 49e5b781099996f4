// Merges a table's small files as it is written to. That is a transaction of its own, after the
// user's, so it cannot make a job conflict or fail.
#pragma once

#include "catalog/catalog.h"
#include "exec/connection.h"

typedef struct Compaction Compaction;

Compaction *compaction_open(Arena *arena);
void compaction_note_write(Compaction *compaction, const Table *table);
// For when a job's arena is closed. It waits while the connection has a transaction open.
void compaction_run(Compaction *compaction, Connection *c);
