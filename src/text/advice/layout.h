// Compares the start of a file with what a statement says of it: its separator, its line ends, its
// header and the order of its columns. Nothing here changes what is read.
#pragma once

#include "base/runtime.h"
#include "text/read/input.h"

// For a bad row at `line`. If the statement does not fit the file, replaces the hint with the
// options that do, and gives true.
bool layout_explains(Runtime *runtime, const TextInput *input, const TextFile *file, int64_t line,
                     Diag *diag);
// For a file that was read without an error. If the statement does not fit it, says how in `out`.
bool layout_doubts(Runtime *runtime, const TextInput *input, const TextFile *file, Diag *out);
