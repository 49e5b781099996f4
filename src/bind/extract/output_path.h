// The path of the file that a row goes to. A value stays within one name, whatever it holds.
#pragma once

#include "bind/files/template.h"
#include "expr/expr.h"

// `values` has one for each hole. The result is spelled as in a script.
const Expr *output_path(Arena *arena, const PathTemplate *path, Exprs values);
