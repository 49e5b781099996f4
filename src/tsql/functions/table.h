// T-SQL's built-in table functions.
#pragma once

#include "expr/generator.h"
#include "tsql/typing.h"

// `Language.generator`
MUST_USE bool tsql_generator(Typer *t, const Query *call, Generator *g);

// `args` are the call's, typed, and as many as the function takes.
typedef bool TypeGenerator(Typer *t, const Query *call, Exprs args, Generator *g);
TypeGenerator tsql_open_json;
void tsql_add_column(Typer *t, Generator *g, Str name, const Expr *value);
