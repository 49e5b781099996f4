// Sends the rows of some of a table's files through the table writer again.
#pragma once

#include "exec/internal.h"

// `chosen` are indexes into `table->files`, which `written` replace in the job's transaction.
MUST_USE bool rewrite_files(Work *work, const Table *table, Ints chosen, DataFiles *written,
                            Diag *diag);
