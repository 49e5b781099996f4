// Reads delimited text files in parallel. gzip is inflated, whatever the name.
#pragma once

#include "base/stream.h"
#include "text/input.h"

// Borrows what `input` points to. A failure names the input's first bad row.
MUST_USE bool text_source_open(Arena *arena, Runtime *runtime, const TextInput *input, Source **out,
                               Diag *diag);

typedef LIST(InFile *) InFiles;

// Every field is checked, wanted or not. A failure names the input's first bad row.
MUST_USE bool text_reader_open(Arena *arena, Runtime *runtime, InFiles files, Columns columns,
                               const TextDialect *dialect, Source **out, Diag *diag);

// The same, with the file cut every `chunk_bytes`, from 8 up, which changes no result.
MUST_USE bool text_reader_open_chunked(Arena *arena, Runtime *runtime, InFiles files,
                                       Columns columns, const TextDialect *dialect,
                                       size_t chunk_bytes, Source **out, Diag *diag);
