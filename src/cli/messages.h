// Prints errors and warnings on standard error.
#pragma once

#include "exec/client.h"

// With the script's line, a caret and the hint; `numbered` adds T-SQL's error number.
void print_error(const Diag *diag, bool numbered);
void print_warning(const char *message);
// PRINT, and other notes of a script's.
void print_note(Str message);
// For a connection's listener.
void print_message(void *context, const Message *message);
// Prints on standard output. A write that fails is an error.
MUST_USE bool print_output(Str text, Diag *diag);
