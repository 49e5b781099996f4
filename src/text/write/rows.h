// Turns batches into rows of delimited UTF-8. One thread uses a formatter at a time.
#pragma once

#include "text/write/quote.h"

// Fills `out` with a column's values, not yet quoted.
typedef void Speller(const Vector *vector, Tile tile, const TextDialect *dialect, Cpu cpu,
                     Fields *out);

typedef struct {
    Speller *spell;
    // The bytes that `spell` uses for a type, or null if it may use any.
    const char *(*alphabet)(Type type, const TextDialect *dialect);
    QuoteRule text_rule;  // With quoting on. Other values are quoted only if they need it.
} RowStyle;

typedef struct RowFormatter RowFormatter;

// There is at least one column. Borrows the columns and the dialect's strings.
RowFormatter *row_formatter_open(Arena *arena, Columns columns, const TextDialect *dialect,
                                 RowStyle style, Cpu cpu);
void row_formatter_add_header(RowFormatter *f, Builder *out);
void row_formatter_add_tile(RowFormatter *f, const Batch *batch, Tile tile, Builder *out);
// Fails if a value so far could not be protected, and so the text must not be kept.
MUST_USE bool row_formatter_check(const RowFormatter *f, Diag *diag);
// The capacity of its buffers, which follows the longest tile so far.
size_t row_formatter_bytes(const RowFormatter *f);
