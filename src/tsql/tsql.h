// T-SQL, as an Azure Synapse dedicated SQL pool speaks it.
#pragma once

#include "expr/language.h"

extern const Language tsql_language;

// What strings are matched and grouped by under the default collation: their text in lower case,
// without trailing blanks.
extern const Function tsql_match_key;
