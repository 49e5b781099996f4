// Guesses how text files are spelled, for a person to check. No script's result depends on it.
#pragma once

#include "base/runtime.h"
#include "text/read/input.h"

typedef struct {
    TextDialect dialect;   // With T-SQL's rules.
    bool may_have_header;  // It has none, but nothing shows that the first row is data.
} Sniffed;

// Looks at the start of the first few files. They are UTF-16 if their bytes say so, and otherwise
// in `code_page`.
MUST_USE bool text_sniff(Arena *arena, Runtime *runtime, Store *store, TextFiles files,
                         int code_page, Sniffed *out, Diag *diag);
