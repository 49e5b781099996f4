// Reads delimited text files in parallel. A name that ends in .gz is inflated.
#pragma once

#include "base/stream.h"
#include "store/store.h"
#include "text/dialect.h"

typedef LIST(InFile *) InFiles;

// Every field is checked, wanted or not. A failure names the input's first bad row.
MUST_USE bool text_reader_open(Arena *arena, Runtime *runtime, InFiles files, Columns columns,
                               const TextDialect *dialect, Source **out, Diag *diag);
