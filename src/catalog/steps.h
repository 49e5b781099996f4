// What the files that publish a record share.
#pragma once

#include "catalog/journal.h"

typedef struct {
    const Lake *lake;
    const JournalRecord *record;
    Arena *arena;
    Diag *diag;
} Publisher;

// steps.c
typedef enum {
    OUTCOME_DONE,
    OUTCOME_REFUSED,  // Another engine's commit is in the way.
    OUTCOME_OWED,     // Its file is on another machine.
} Outcome;
MUST_USE bool step_publish(Publisher *p, const JournalStep *step, bool fresh, Outcome *out);
MUST_USE bool address_exists(Publisher *p, Str address, bool *out);

typedef enum { PLACE_FREE, PLACE_TAKEN_BY_STEP, PLACE_REFUSED } Placing;
// Walks the commits that the job did not see, to find the version that is or can be the step's.
// Commits never change, so all who do this come to the same end.
MUST_USE bool step_find_place(Publisher *p, const JournalStep *step, int64_t *version,
                              Placing *out);

// undo.c
// Takes back those of the first `count` steps that were published, with a record of its own.
// `refusal->table` is set. In an object store another process may have done so first.
MUST_USE bool record_undo(Publisher *p, size_t count, Refusal *refusal);
