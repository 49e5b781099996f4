// Reads delimited text files in parallel. gzip is inflated, whatever the name.
#pragma once

#include "base/stream.h"
#include "text/read/input.h"

// Borrows what `input` points to. A failure names the input's first bad row.
MUST_USE bool text_source_open(Arena *arena, Runtime *runtime, const TextInput *input, Source **out,
                               Diag *diag);

// Warns with the note's message and hint.
void warn_of_column(Runtime *runtime, TextFiles files, Str column, const Diag *note);
// Says that `count` of a column's decimals were rounded or its times cut, unless none was.
void warn_of_lost_digits(Runtime *runtime, TextFiles files, const Column *column, uint64_t count);
