// Numbers as people and spreadsheets write them: 1,300.00, 12,5 %, ($4.20).
#pragma once

#include "text/dialect.h"

// Whether it is such a number, and not a plain one.
bool is_dressed_number(Str text);
// Whether its comma cannot part thousands.
bool has_decimal_comma(Str text);
// If it is such a number, adds to the hint an expression that converts the column from text.
bool advise_number(const TextDialect *dialect, const Column *column, Str text, Diag *diag);
