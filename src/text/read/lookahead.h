// Finds out whether an open quote will close properly, without keeping the text in between, so
// that one stray quote does not pull the rest of a large file into memory.
#pragma once

#include "store/store.h"
#include "text/read/scan.h"

typedef struct Lookahead Lookahead;

// The text begins at the file's byte `from`.
MUST_USE bool lookahead_open(Arena *arena, Runtime *runtime, const RowGrammar *grammar,
                             InFile *file, uint64_t from, Lookahead **out, Diag *diag);
// `offset` is a place inside quotes in the decoded text. It never falls from call to call, and so
// all calls together read the file once.
MUST_USE bool lookahead_quote_closes(Lookahead *lookahead, uint64_t offset, bool *closes,
                                     Diag *diag);
