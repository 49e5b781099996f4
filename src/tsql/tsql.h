// T-SQL, as an Azure Synapse dedicated SQL pool speaks it.
#pragma once

#include "expr/language.h"

extern const Language tsql_language;
