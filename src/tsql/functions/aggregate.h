// What T-SQL's aggregates and window functions share.
#pragma once

#include "expr/aggregate.h"
#include "tsql/builtin.h"

// The call of `function` on the invocation's arguments, with its DISTINCT and its position.
const Expr *tsql_aggregate(Typer *t, const Function *function, Type type, Invocation call);
