// Prints errors and warnings on standard error.
#pragma once

#include "base/diag.h"

// With the script's line, a caret and the hint; `numbered` adds T-SQL's error number.
void print_error(const Diag *diag, bool numbered);
void print_warning(const char *message);
