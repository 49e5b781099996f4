// Guesses how text files are spelled, for a person to check. No script's result depends on it.
#pragma once

#include "text/infer/sample.h"

typedef struct {
    TextDialect dialect;   // With T-SQL's rules.
    bool may_have_header;  // It has none, but nothing shows that the first row is data.
} Sniffed;

// The reading with the most even rows. Of `base` it varies the delimiter, and turns quoting off if
// that helps. With a `width`, readings that have it come first.
Reading sniff_reading(const TextSample *sample, const TextDialect *base, size_t width);
// The table's first row, below any title.
size_t table_start(const Reading *r);
// The rows from there on that are misquoted, or of another width than the usual one.
size_t misfits_in_table(const Reading *r);

typedef struct {
    int names, values;  // How much its fields look like the names of those below, or like them.
} HeaderVotes;
HeaderVotes header_votes(const Reading *r, size_t row);
static inline bool votes_are_for_header(HeaderVotes votes) { return votes.names > votes.values; }

// Whether the row has words, such as names or units, above the columns of numbers and dates.
bool labels_numbers(const Reading *r, size_t row);

// Looks at the start of the first few files. They are UTF-16 if their bytes say so, and otherwise
// in `code_page`.
MUST_USE bool text_sniff(Arena *arena, Runtime *runtime, Store *store, TextFiles files,
                         int code_page, Sniffed *out, Diag *diag);
