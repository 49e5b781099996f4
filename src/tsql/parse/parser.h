// Parses T-SQL.
#pragma once

#include "syntax/statement.h"

// One batch.
MUST_USE bool tsql_parse(Arena *arena, const Script *script, Statements *out, Diag *diag);
// All of the text as one expression, such as a column's default.
MUST_USE bool tsql_parse_value(Arena *arena, const Script *script, Node **out, Diag *diag);
// All of the text as a name of up to four parts, as OBJECT_ID takes one.
MUST_USE bool tsql_parse_name(Arena *arena, const Script *script, Names *out, Diag *diag);
// The batch of sp_executesql, which also sees the parameters that `declarations` lists.
MUST_USE bool tsql_parse_with_parameters(Arena *arena, const Script *script,
                                         const Script *declarations, Parameters *parameters,
                                         Statements *out, Diag *diag);
// The same, but unless `undeclared` is null any other variable is listed there at its first use.
MUST_USE bool tsql_parse_openly(Arena *arena, const Script *script, const Script *declarations,
                                Parameters *parameters, Names *undeclared, Statements *out,
                                Diag *diag);

// Whether joining this role amounts to a DENY.
bool tsql_role_denies(Str role);
#define DENYING_ROLES "roles that deny access"
