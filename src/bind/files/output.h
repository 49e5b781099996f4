// Where the rows of an OUTPUT go.
#pragma once

#include "bind/files/library.h"

typedef struct FileOutput {
    const FileOutputter *outputter;
    // With no path, there is a file for each value of a last column, by which the rows are sorted.
    // That column holds paths as a script would spell them.
    FileTarget target;
    Transaction *transaction;
} FileOutput;

// Resolves the path that a script spelled, and fills in the target's `path` and `gzip`.
MUST_USE bool stage_file_target(Transaction *transaction, Str written, Arena *arena,
                                FileTarget *target, Diag *diag);
