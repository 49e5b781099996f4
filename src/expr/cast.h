// Casts that lose nothing, and so mean the same in both languages.
#pragma once

#include "expr/expr.h"

// Whether `to` holds every value of `from`. Both are numbers, a bool or a char counting as an
// unsigned integer, or they are a date and a timestamp.
bool type_widens(Type from, Type to);

// `to` holds the value, or has its layout.
Value value_widen(const Value *value, Type to);

// `e` as a `to`, which must hold its every value. The result is nullable if `e` is. A constant is
// converted at once, and a null one may take any type.
const Expr *expr_widen(Arena *arena, const Expr *e, Type to);
