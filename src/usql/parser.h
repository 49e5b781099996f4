// Parses a U-SQL script.
#pragma once

#include "syntax/tree.h"

MUST_USE bool usql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag);
