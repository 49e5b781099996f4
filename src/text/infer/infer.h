// Finds columns that hold every value of some text files unharmed.
#pragma once

#include "base/runtime.h"
#include "text/read/input.h"

// Reads all the files, in parallel. The columns are nullable, and named by the dialect's header,
// made distinct, or C1, C2, ... Each is the first of bigint, decimal, double, date, timestamp, GUID
// and string that will do, with room to spare. Fails if the files have no row at all.
MUST_USE bool text_infer_columns(Arena *arena, Runtime *runtime, Store *store, TextFiles files,
                                 const TextDialect *dialect, Columns *out, Diag *diag);
// The same with a column for each name in any file's header, wherever it stands there.
MUST_USE bool text_infer_named_columns(Arena *arena, Runtime *runtime, Store *store,
                                       TextFiles files, const TextDialect *dialect, Columns *out,
                                       Diag *diag);
