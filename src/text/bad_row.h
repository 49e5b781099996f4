// Words the reader's errors, and hints at the fix where the cause can be recognised.
// Each function sets the diagnostic and gives false.
#pragma once

#include "convert/parse.h"
#include "text/chunk.h"

typedef struct {
    const Column *column;
    int64_t line;
    Str text;
    bool is_null_escape;
    ParseResult result;  // Unless it is null or empty.
} BadField;

bool fail_bad_field(const Grammar *grammar, const Chunk *chunk, const BadField *field, Diag *diag);
// For a row of the wrong shape.
bool fail_bad_row(const Grammar *grammar, const Chunk *chunk, const Row *row, int64_t line,
                  Diag *diag);
bool fail_bad_encoding(const Chunk *chunk, Diag *diag);
