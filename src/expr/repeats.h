// Columns often hold a few values many times, and a kernel need see each only once.
#pragma once

#include "expr/function.h"

// As `call_run`, for a call in which all arguments but `varying`, which this may change, are the
// same in every row.
MUST_USE bool call_run_without_repeats(Call *call, Vector *varying);
