// Words the reader's errors, and hints at the fix where the cause can be recognised.
// Each `fail_` function sets the diagnostic and gives false.
#pragma once

#include "convert/parse.h"
#include "text/read/chunk.h"

#define NULL_WORD_HINT "Only an empty field is null. Read the column as text, and use NULLIF."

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
bool fail_misquoted_header(Runtime *runtime, const TextInput *input, const TextFile *file,
                           int64_t line, Diag *diag);
// For a file whose bytes show that it is in `code_page`.
bool fail_other_encoding(const TextDialect *dialect, Str path, int code_page, Diag *diag);

// For a row that is misquoted, or does not have `width` fields. Gives the row's text, and leaves
// the message without its place.
Str describe_bad_row(const RowGrammar *grammar, size_t width, const Chunk *chunk, const Row *row,
                     int64_t line, Diag *diag);
// Adds a hint, if the cause can be recognised, for a field that the dialect's rules refused.
void hint_at_reject(const RowGrammar *grammar, const BadField *field, Diag *diag);
// Adds a hint, and gives true, for a word for null, or a number or a date in a known spelling.
bool advise_spelling(const TextDialect *dialect, const Column *column, Str text, Diag *diag);
// Puts the place before the message. `column` may be empty.
bool fail_at(Str path, int64_t line, Str column, Diag *diag);

// NULL, N/A and their kin.
bool is_null_word(Str text);
bool has_digit(Str text);
// Whether the first field of a row that is not empty is "Total" or its kin.
bool is_total(const RowGrammar *grammar, Str row);
// Whether a row of at most one field has nothing but blanks.
bool is_blank_line(const RowGrammar *grammar, Passage passage, const Row *row);
