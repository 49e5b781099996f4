// Reads the first rows of a file as text, whatever their widths.
#pragma once

#include "base/runtime.h"
#include "text/read/input.h"
#include "text/read/scan.h"

typedef struct {
    Strs fields;  // None if the line is blank or misquoted.
    bool misquoted;
} PeekedRow;
typedef LIST(PeekedRow) PeekedRows;

PeekedRow peek_row(Arena *arena, const RowGrammar *grammar, Passage passage, const Row *row,
                   const uint32_t *ends);
// Reads the input's one file. Gives up to `most` rows, from the first that the dialect does not
// skip.
MUST_USE bool peek_rows(Arena *arena, Runtime *runtime, const TextInput *input, size_t most,
                        PeekedRows *out, Diag *diag);
// The number of fields that most of the rows have, the greater of equals; 0 if none has any.
size_t usual_width(PeekedRows rows);
size_t count_of_width(PeekedRows rows, size_t width);
