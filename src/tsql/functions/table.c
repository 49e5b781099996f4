#include "tsql/functions/table.h"

bool tsql_generator(Typer *, const Query *, Generator *) { return true; }
