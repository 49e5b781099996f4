// T-SQL, as an Azure Synapse dedicated SQL pool speaks it.
#pragma once

#include "expr/language.h"

extern const Language tsql_language;

// Bounds the text that a function may make, which no budget counts. It holds for the whole process,
// and is set before any script runs.
void tsql_limit_text(size_t bytes);
