// Columns often hold a few values many times, and a kernel need see each only once. A batch is
// searched for repeats of its own. A kernel that proves slow also gets a memo, which lasts from
// batch to batch until it fails to pay.
#pragma once

#include <stdatomic.h>

#include "expr/function.h"

// Those of one call in one query.
typedef struct Memos Memos;

// A memo in use has under 2 MB. `*allowed` counts how many more a query may have.
Memos *memos_open(Arena *arena, int threads, atomic_int *allowed);

// As `call_run`, for a call in which all arguments but `varying`, which this may change, are the
// same in every row of every batch.
MUST_USE bool call_run_without_repeats(Call *call, Vector *varying, Memos *memos);
