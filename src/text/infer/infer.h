// Finds columns that hold every value of some text files unharmed.
#pragma once

#include "base/runtime.h"
#include "text/read/input.h"

typedef struct {
    Columns columns;
    Oddments oddments;  // Like the bad rows, they say nothing of types.
    uint64_t bad_rows;
} Survey;

// Reads all the files, in parallel. The columns are nullable, and named by the dialect's header,
// made distinct, or C1, C2, ... Each is the first of bigint, decimal, double, date, timestamp, GUID
// and string that will do, with room to spare. Warns where a few values keep a column text. Fails
// if the files have no row at all, or do not fit the dialect. `by_name` gives a column for each
// name in any file's header, wherever it stands there.
MUST_USE bool text_infer_columns(Arena *arena, Runtime *runtime, const TextInput *input,
                                 bool by_name, Survey *out, Diag *diag);
