// Parses a T-SQL script.
#pragma once

#include "syntax/tree.h"

MUST_USE bool tsql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag);
