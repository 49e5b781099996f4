// Words the reader's errors, and hints at the fix where the cause can be recognised.
// Each `fail_` function sets the diagnostic and gives false.
#pragma once

#include "convert/parse.h"
#include "text/read/chunk.h"

#define UTF16_HINT                                                        \
    "The zero bytes suggest UTF-16. Pass encoding: Encoding.Unicode, or " \
    "Encoding.BigEndianUnicode."
#define SQL_UTF16_HINT "The zero bytes suggest UTF-16. Set ENCODING = 'UTF16'."

static inline bool is_first_row(const RowGrammar *grammar, int64_t line) {
    return line == grammar->dialect.skip_rows + 1;
}

typedef struct {
    const Column *column;
    int64_t line;
    Str text;
    bool is_null_escape;
    ParseResult result;  // Unless it is null or empty.
} BadField;

bool fail_bad_field(const RowGrammar *grammar, const Chunk *chunk, const BadField *field,
                    Diag *diag);
bool fail_bad_encoding(const RowGrammar *grammar, const Chunk *chunk, Diag *diag);

// For a row that is misquoted, or does not have `width` fields. Gives the row's text, and leaves
// the message without its place.
Str describe_bad_row(const RowGrammar *grammar, size_t width, const Chunk *chunk, const Row *row,
                     int64_t line, Diag *diag);
// Adds a hint, if the cause can be recognised, for a field that the dialect's rules refused.
void hint_at_reject(const RowGrammar *grammar, const BadField *field, Diag *diag);
// Puts the place before the message. `column` may be empty.
bool fail_at(Str path, int64_t line, Str column, Diag *diag);

// NULL, N/A and their kin.
bool is_null_word(Str text);
bool has_digit(Str text);
