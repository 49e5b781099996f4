// T-SQL's built-in table functions.
#pragma once

#include "expr/generator.h"
#include "tsql/typing.h"

// `Language.generator`
MUST_USE bool tsql_generator(Typer *t, const Query *call, Generator *g);
