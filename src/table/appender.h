// Writes rows as they arrive, in a table that has no partitions and lets any row lie in any bucket.
// With a clustered key, each worker's rows must come in its order, and go to files of their own.
#pragma once

#include "table/sort/row_format.h"
#include "table/writer.h"

typedef struct Appender Appender;

// Null for any other table. Borrows the target and the format.
Appender *appender_open(Arena *arena, Runtime *runtime, const TableTarget *target,
                        const RowFormat *format);
MUST_USE bool appender_write(Appender *a, int worker, const Batch *batch, Diag *diag);
// Makes the files durable, and adds them in `results` to those that the insert has in `files`.
MUST_USE bool appender_finish(Appender *a, const Layout *settled, Arena *results, DataFiles *files,
                              Diag *diag);
