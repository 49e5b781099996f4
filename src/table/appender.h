// Writes the rows of a table that gives them no order: one with no clustered key and no partitions,
// in which any row may lie in any bucket.
#pragma once

#include "table/sort/row_format.h"
#include "table/writer.h"

typedef struct Appender Appender;

// Null for any other table. Borrows the target and the format.
Appender *appender_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                        const RowFormat *format);
MUST_USE bool appender_write(Appender *a, int worker, const Batch *batch, Diag *diag);
// Makes the files durable, and describes them in `results`.
MUST_USE bool appender_finish(Appender *a, Arena *results, DataFiles *files, Diag *diag);
