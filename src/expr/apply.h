// Calls that are computed at once where their arguments are constants.
#pragma once

#include "expr/expr.h"

// Like expr_call, but runs the kernel on constant arguments and gives a constant. A call that
// fails stays a call, since the failure counts only if a row reaches it.
const Expr *expr_apply(Arena *arena, const Function *function, Type type, Exprs args, Pos pos);
