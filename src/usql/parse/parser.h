// Parses a U-SQL script.
#pragma once

#include "syntax/statement.h"

MUST_USE bool usql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag);
