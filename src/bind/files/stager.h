// Gives an output file the place where it is written before the commit.
#pragma once

#include "bind/bind.h"

typedef struct FileStager FileStager;
struct FileStager {
    // `written` is the path as a script would spell it, and `path` what that resolves to.
    bool (*stage)(FileStager *stager, Str written, Str path, Str *staged, Diag *diag);
};

// Resolves the path that a script spelled, and makes it that of the write's text or Parquet target.
MUST_USE bool stage_file(FileStager *stager, Str written, Arena *arena, Write *write, Diag *diag);
FileStager *transaction_stager(Arena *arena, Transaction *transaction);
