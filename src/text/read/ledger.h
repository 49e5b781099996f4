// Counts rejected rows against their limit. Lanes find them in any order; the ledger judges them in
// the input's, so the verdict, the row that it names and the rows kept don't depend on the threads.
#pragma once

#include "base/buffer.h"
#include "base/wire.h"
#include "text/read/input.h"

typedef struct {
    uint64_t ordinal;  // Among the rows of its tally, from 0.
    Reject reject;
    Str hint;
} RefusedRow;

// What a lane has found since it last posted.
typedef struct {
    uint64_t rows;  // Good and bad.
    Buffer rejects;
} Tally;

void tally_open(Tally *tally, Arena *arena, Budget *budget);
// Copies all but the path and the column's name.
void tally_add(Tally *tally, const RefusedRow *refusal);

typedef struct Ledger Ledger;

// The functions below are thread-safe. Once one has failed, all do, in the same way.
// With a `runtime`, the files are text, and a failure looks at one for a better hint.
Ledger *ledger_open(Arena *arena, Runtime *runtime, const TextInput *input);
// Empties the tally. `done` says that the split has no more rows.
MUST_USE bool ledger_post(Ledger *ledger, int64_t split, Tally *tally, bool done, Diag *diag);
// With an empty message if there was none. Not thread-safe.
const Diag *ledger_first_reject(const Ledger *ledger);
// The ledger of a share judges nothing, and only stops once it alone has passed the limit. It
// writes its rejects here, and that of all the files reads and judges them, share by share.
MUST_USE bool ledger_findings(Ledger *ledger, Wire *w, Diag *diag);
// Tells how many splits there are.
MUST_USE bool ledger_end(Ledger *ledger, int64_t splits, Diag *diag);
// Called once, after the last reject of all the files.
MUST_USE bool ledger_finish(Ledger *ledger, Diag *diag);
