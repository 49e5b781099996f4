// Loops and handlers, for blocks of statements that `expr_compute` runs on many rows at once.
#pragma once

#include "expr/compute.h"

enum { MOST_ROUNDS = 1000000 };

// repeat(round) computes `round` for each row until that is false, and gives true.
extern const Function repeat_round;
// attempt(steps) gives the value of `steps`, or null for a row in which that fails. What the row
// assigned before it failed stays. A failure that is tarn's and not the script's is passed on.
extern const Function attempt_steps;

// Of a call of either. `out` has room for the picked rows.
MUST_USE bool flow_compute(Arena *arena, const Expr *e, PickedRows rows, Vector *out, Diag *diag);
