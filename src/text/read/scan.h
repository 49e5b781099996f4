// Finds the rows and fields of delimited text. Knows nothing of files, threads or types.
// Invariants:
//   1. What is found from a row's start on depends on no byte before it.
//   2. A row is reported only if no text that may follow could change it.
//   3. A row of the wrong width, or whose quotes don't close properly, is its first line alone.
#pragma once

#include "base/buffer.h"
#include "text/dialect.h"
#include "text/find.h"

enum {
    LONGEST_DELIMITER = 32,
    MOST_FIELDS = 8192,  // Where rows may have any width. It bounds what a stray quote costs.
    // Text is followed by this many bytes of PADDING_BYTE, which no UTF-8 holds.
    PADDING_BYTES = 2 * BLOCK_BYTES + 2 * LONGEST_DELIMITER,
    PADDING_BYTE = 0xFF,
};

typedef struct {
    TextDialect dialect;        // Its `quote` is empty only without quoting.
    size_t least_width, width;  // The fewest and the most fields in a row.
    Cpu cpu;
    FindKernel *find;
    size_t lookahead;  // How many bytes it takes to tell what starts at one place.
    // With themselves or each other, possibly.
    bool delimiters_overlap, row_ends_overlap, quotes_overlap;
    bool overlaps;  // Any of those.
} RowGrammar;

// Fails if the dialect's special characters clash. A width of 0 allows any.
MUST_USE bool grammar_init(RowGrammar *out, const TextDialect *dialect, size_t width, Cpu cpu,
                           Diag *diag);
// The size of the row delimiter that `text` starts with, or 0.
size_t grammar_row_end(const RowGrammar *grammar, Str text);
// The same for all that the escape character protects: delimiters and itself.
size_t grammar_protected(const RowGrammar *grammar, Str text);

typedef struct {
    Str text;          // Under 4 GB. Every place is an offset into it.
    bool final;        // The file ends here.
    bool quote_fails;  // A quote that is open at the horizon is known not to close properly.
} Passage;

// Where scanning ends, if more text may follow.
static inline size_t scan_horizon(const RowGrammar *grammar, Passage passage) {
    return passage.text.len - (passage.final ? 0 : MIN(passage.text.len, grammar->lookahead));
}

typedef struct {
    uint32_t start;
    uint32_t line;       // How many line ends the scan had passed.
    uint32_t first_end;  // Its first field's index in `ends`, or BAD_ROW or BLANK_ROW.
    uint32_t width;      // 0 unless it is good.
} Row;
#define BLANK_ROW UINT32_MAX
#define BAD_ROW (UINT32_MAX - 1)

static inline bool row_is_good(const Row *row) { return row->first_end < BAD_ROW; }

typedef struct {
    Buffer rows, ends;  // Of Row, and of uint32_t: the place after each field.
    size_t row_count, end_count;
    uint32_t next, next_line;  // Of the row after the last.
    bool has_quotes;           // Some field may be quoted.
    bool has_doubled_quotes, has_escapes;
    bool in_quote;  // The scan met the horizon inside quotes.
} RowIndex;

static inline Row *index_rows(const RowIndex *index) { return (Row *)index->rows.ptr; }
static inline uint32_t *index_ends(const RowIndex *index) { return (uint32_t *)index->ends.ptr; }

// Gives a buffer `size` bytes in all. Only a very long row can make this exceed the budget and
// fail.
MUST_USE bool reserve_for_text(Buffer *buffer, size_t size, Diag *diag);

// Empties the index, to scan from `start`.
void row_index_reset(RowIndex *index, size_t start);
// Adds rows to the index until the next would start at or after `stop`, or is unfinished.
MUST_USE bool scan_rows(const RowGrammar *grammar, Passage passage, size_t stop, RowIndex *index,
                        Diag *diag);

typedef struct {
    Str text;  // With no row delimiter.
    size_t fields;
    uint32_t line_ends;  // Its own, and those that it escapes.
    bool quote_open, quote_misclosed;
} Line;

// Describes the line at `start`, whatever its quotes. False if it is unfinished.
bool scan_line(const RowGrammar *grammar, Passage passage, size_t start, Line *out);
