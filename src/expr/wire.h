// Expressions as bytes and back: see base/wire.h.
#pragma once

#include "base/wire.h"
#include "expr/expr.h"

void wire_expr(Wire *w, const Expr **e);  // It may be null.
void wire_exprs(Wire *w, Exprs *exprs);

// For the `portable` of a function that is made for one use: its first member.
void wire_function_members(Wire *w, Function *function);
// That of one which has no other member.
extern const Portable plain_function;
