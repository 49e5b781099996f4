// Names the option that fits a file, as the statement that reads it spells that option.
// Each function adds a sentence to the hint.
#pragma once

#include "text/dialect.h"

void hint_add(Diag *diag, const char *format, ...) PRINTF_LIKE(2);

// As a literal of the statement's language.
Shown show_delimiter(TextSyntax syntax, char delimiter);

void advise_delimiter(const TextDialect *dialect, char delimiter, Diag *diag);
void advise_comma_and_blank(const TextDialect *dialect, Diag *diag);
// `rows` lie above the data, a header among them.
void advise_skipping(const TextDialect *dialect, int64_t rows, Diag *diag);
void advise_quoting(const TextDialect *dialect, bool quoting, Diag *diag);
void advise_encoding(const TextDialect *dialect, int code_page, Diag *diag);
// For any of CR, LF and CRLF.
void advise_usual_row_ends(const TextDialect *dialect, Diag *diag);
