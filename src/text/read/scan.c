// The scanner is built twice, with and without the bit instructions that come with AVX2.
// Text is taken in blocks of 64 bytes, as masks with a bit where each special token starts.
// Escapes and quotes then clear the bits that they protect, and what is left are the fields' ends.
#include "text/read/scan.h"

enum { WINDOW_BLOCKS = 64, FIRST_ENDS = 4, ENDS_AT_ONCE = 8, ALWAYS_GRANTED_BYTES = 16 << 20 };

// Masks for a run of blocks that is small enough to stay in the first cache.
typedef struct {
    uint64_t delimiters[WINDOW_BLOCKS], row_ends[WINDOW_BLOCKS], returns[WINDOW_BLOCKS];
    uint64_t quotes[WINDOW_BLOCKS], escapes[WINDOW_BLOCKS];
} Window;

typedef struct {
    uint64_t delimiters, breaks, escapes,
        quotes;          // A break is a row delimiter, even inside quotes.
    uint64_t line_ends;  // Breaks, and those that are escaped.
    size_t covered;      // The place after the last token that was resolved.
} Tokens;

typedef struct {
    size_t base;
    uint64_t breaks, line_ends;
    uint64_t row_ends, field_ends;  // Outside quotes. A row's end is a field's too.
    uint64_t misclosed;             // What follows a closing quote, if it may not.
} Block;

typedef struct {
    const RowGrammar *grammar;
    Passage passage;
    Window *window;
    size_t horizon, base, next_in_window, window_blocks, covered;
    // What the last block leaves to the next, in the low bits; `inside` is all bits or none.
    uint64_t after_return, field_starts, after_close, inside;
    uint64_t quotes_seen, doubled_seen, escapes_seen;
} Lexer;

SPECIALIZED uint64_t lowest_bit(uint64_t mask) { return mask & -mask; }
SPECIALIZED uint64_t up_to_lowest(uint64_t mask) {
    return mask ^ (mask - 1);
}  // All, if there is none.
// 63 if there is none: a test for that would become a branch.
SPECIALIZED uint32_t first_place(uint64_t mask) {
    return __builtin_ctzll(mask | (uint64_t)1 << 63);
}
SPECIALIZED uint32_t count_bits(uint64_t mask) { return __builtin_popcountll(mask); }

static void fill_window(const RowGrammar *grammar, const char *text, size_t blocks,
                        Window *window) {
    const TextDialect *d = &grammar->dialect;
    bool custom = d->row_delimiter.len;
    const struct {
        Str needle;
        uint64_t *masks;
    } searches[] = {{d->delimiter, window->delimiters},
                    {custom ? d->row_delimiter : STR("\n"), window->row_ends},
                    {custom ? STR("") : STR("\r"), window->returns},
                    {d->quote, window->quotes},
                    {d->escape, window->escapes}};
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        if (searches[i].needle.len) {
            grammar->find(text, blocks, searches[i].needle, searches[i].masks);
        } else {
            memset(searches[i].masks, 0, blocks * sizeof(uint64_t));
        }
    }
}

// Walks the tokens that can hide others, in order, and clears those that they hide.
static Tokens resolve_tokens(const RowGrammar *grammar, Str text, size_t base, Tokens t) {
    const TextDialect *d = &grammar->dialect;
    uint64_t done = bits_below(t.covered > base ? t.covered - base : 0), hidden = done;
    uint64_t escaped_breaks = 0;
    uint64_t walked = t.escapes | t.breaks | (grammar->delimiters_overlap ? t.delimiters : 0) |
                      (grammar->quotes_overlap ? t.quotes : 0);
    for (; (walked &= ~done); done = bits_below(t.covered - base)) {
        uint64_t bit = lowest_bit(walked);
        size_t at = base + first_place(walked);
        if (t.escapes & bit) {
            at += d->escape.len;
            Str next = str_slice(text, at, text.len);
            t.covered = at + grammar_protected(grammar, next);
            if (grammar_row_end(grammar, next)) escaped_breaks |= bit;
        } else if (t.quotes & bit) {
            t.covered = at + d->quote.len;
        } else {
            t.covered = at + (t.breaks & bit ? MAX(d->row_delimiter.len, 1) : d->delimiter.len);
        }
        hidden |= bits_below(t.covered - base) & ~up_to_lowest(bit);
    }
    t.breaks &= ~hidden;
    t.quotes &= ~hidden;
    t.delimiters &= ~hidden & ~t.breaks;
    if (grammar->row_ends_overlap) t.line_ends = t.breaks | escaped_breaks;
    return t;
}

// Gives the bytes inside quotes. A quote opens a field only at its start, and else is data.
SPECIALIZED uint64_t resolve_quotes(Lexer *lexer, uint64_t quotes, uint64_t starts, Block *block) {
    size_t size = lexer->grammar->dialect.quote.len;
    for (;;) {
        uint64_t inside = running_parity(quotes) ^ lexer->inside, closes = quotes & ~inside;
        uint64_t after_close = closes << size | lexer->after_close;
        uint64_t stray = quotes & inside & ~starts & ~after_close;
        if (UNLIKELY(stray)) {
            quotes ^= lowest_bit(stray);
            continue;
        }
        block->misclosed = after_close & ~quotes & ~block->field_ends;
        lexer->inside = -(inside >> 63);
        lexer->after_close = closes >> (64 - size);
        lexer->quotes_seen |= quotes;
        lexer->doubled_seen |= quotes & after_close;
        return inside;
    }
}

SPECIALIZED Lexer lexer_at(const RowGrammar *grammar, Passage passage, size_t start,
                           Window *window) {
    return (Lexer){.grammar = grammar,
                   .passage = passage,
                   .window = window,
                   .horizon = scan_horizon(grammar, passage),
                   .base = start,
                   .field_starts = 1};
}

// The end of a file is one more place, which ends the last row.
SPECIALIZED bool lexer_has_more(const Lexer *lexer) {
    return lexer->base < lexer->horizon + lexer->passage.final;
}

// Windows start small, since every bad row starts the scan again.
SPECIALIZED size_t next_window_slot(Lexer *lexer) {
    if (UNLIKELY(lexer->next_in_window == lexer->window_blocks)) {
        size_t left = (lexer->horizon - lexer->base) / BLOCK_BYTES + 1;
        lexer->window_blocks = MIN(MIN(2 * lexer->window_blocks + 1, WINDOW_BLOCKS), left);
        lexer->next_in_window = 0;
        fill_window(lexer->grammar, lexer->passage.text.ptr + lexer->base, lexer->window_blocks,
                    lexer->window);
    }
    return lexer->next_in_window++;
}

SPECIALIZED Block next_block(Lexer *lexer) {
    const RowGrammar *grammar = lexer->grammar;
    const Window *window = lexer->window;
    size_t slot = next_window_slot(lexer), base = lexer->base;
    uint64_t seen = bits_below(lexer->horizon - base), returns = window->returns[slot];
    uint64_t second_halves = window->row_ends[slot] & (returns << 1 | lexer->after_return);
    uint64_t breaks = (window->row_ends[slot] | returns) & seen;
    Tokens t = {window->delimiters[slot] & seen, breaks, window->escapes[slot] & seen,
                window->quotes[slot] & seen,     breaks, lexer->covered};
    if (UNLIKELY(t.escapes || t.covered > base || grammar->overlaps)) {
        t = resolve_tokens(grammar, lexer->passage.text, base, t);
        lexer->covered = t.covered;
        lexer->escapes_seen |= t.escapes;
    }
    Block block = {.base = base,
                   .breaks = t.breaks & ~second_halves,
                   .line_ends = t.line_ends & ~second_halves};
    if (lexer->passage.final) block.breaks |= seen + 1;
    block.field_ends = t.delimiters | block.breaks;

    size_t delimiter_size = grammar->dialect.delimiter.len;
    size_t break_size = MAX(grammar->dialect.row_delimiter.len, 1);
    uint64_t inside = lexer->inside;
    // In a file with quotes, testing each block for them would be a branch that no one can predict.
    if (t.quotes | lexer->quotes_seen) {
        uint64_t starts =
            t.delimiters << delimiter_size | t.breaks << break_size | lexer->field_starts;
        inside = resolve_quotes(lexer, t.quotes, starts, &block);
        block.misclosed &= seen;
    }
    block.field_ends &= ~inside;
    block.row_ends = block.breaks & ~inside;
    lexer->field_starts = t.delimiters >> (64 - delimiter_size) | t.breaks >> (64 - break_size);
    lexer->after_return = returns >> 63;
    lexer->base += BLOCK_BYTES;
    return block;
}

SPECIALIZED uint32_t after_row_end(const RowGrammar *grammar, Str text, size_t end) {
    size_t size = grammar->dialect.row_delimiter.len;
    if (!size) size = 1 + !memcmp(text.ptr + end, "\r\n", 2);
    return (uint32_t)MIN(end + size, text.len);
}

bool scan_line(const RowGrammar *grammar, Passage passage, size_t start, Line *out) {
    Window window;
    *out = (Line){.fields = 1};
    for (Lexer lexer = lexer_at(grammar, passage, start, &window); lexer_has_more(&lexer);) {
        Block block = next_block(&lexer);
        uint64_t line = up_to_lowest(block.breaks);
        out->fields += count_bits(block.field_ends & ~block.breaks & line);
        out->line_ends += count_bits(block.line_ends & line);
        out->quote_misclosed |= (block.misclosed & line) != 0;
        if (!block.breaks) continue;
        out->quote_open = !(block.row_ends & line);
        out->text = str_slice(passage.text, start, block.base + first_place(block.breaks));
        return true;
    }
    return false;
}

// Writes more places than there are, which is faster than finding out when to stop.
SPECIALIZED void list_places(uint64_t mask, uint32_t base, uint32_t *out) {
#pragma GCC unroll 4
    for (int i = 0; i < FIRST_ENDS; i++, mask &= mask - 1) *out++ = base + first_place(mask);
    while (mask) {
#pragma GCC unroll 8
        for (int i = 0; i < ENDS_AT_ONCE; i++, mask &= mask - 1) *out++ = base + first_place(mask);
    }
}

bool reserve_for_text(Buffer *buffer, size_t size, Diag *diag) {
    if (size <= buffer->capacity) return true;
    const Budget *budget = buffer->budget;
    size_t growth = MAX(size - buffer->capacity, buffer->capacity / 2);
    if (size > ALWAYS_GRANTED_BYTES && budget_used(budget) + growth > budget->limit) {
        budget_exhausted("so long a row", diag);
        return false;
    }
    buffer_grow(buffer, size);
    return true;
}

// Room for a window's worth of rows and fields.
static bool make_room(RowIndex *index, size_t end_count, Diag *diag) {
    enum { MOST = WINDOW_BLOCKS * BLOCK_BYTES + ENDS_AT_ONCE };
    return reserve_for_text(&index->rows, (index->row_count + MOST) * sizeof(Row), diag) &&
           reserve_for_text(&index->ends, (end_count + MOST) * sizeof(uint32_t), diag);
}

typedef enum { RUN_ON, RUN_DONE, RUN_BAD_ROW, RUN_FAILED } Run;

// Adds the rows that end in a block. `ends` and `lines` are the counts before the block.
SPECIALIZED Run add_rows(const Lexer *lexer, Block block, size_t ends, uint32_t lines, size_t stop,
                         RowIndex *index) {
    for (uint64_t rest = block.row_ends; rest; rest &= rest - 1) {
        uint64_t so_far = up_to_lowest(rest);
        size_t end_count = ends + count_bits(block.field_ends & so_far);
        size_t width = end_count - index->end_count;
        if (UNLIKELY(width > lexer->grammar->width || width < lexer->grammar->least_width ||
                     (block.misclosed & so_far)))
            return RUN_BAD_ROW;
        index_rows(index)[index->row_count++] =
            (Row){index->next, index->next_line, (uint32_t)index->end_count, (uint32_t)width};
        index->end_count = end_count;
        index->next =
            after_row_end(lexer->grammar, lexer->passage.text, block.base + first_place(rest));
        index->next_line = lines + count_bits(block.line_ends & so_far);
        if (UNLIKELY(index->next >= stop)) return RUN_DONE;
    }
    return RUN_ON;
}

// Adds rows up to the first bad one. Giving up on a row as soon as it is too wide keeps time
// linear.
SPECIALIZED Run add_good_rows(Lexer *lexer, size_t stop, RowIndex *index, Diag *diag) {
    size_t ends = index->end_count;
    uint32_t lines = index->next_line;
    while (lexer_has_more(lexer)) {
        if (lexer->next_in_window == lexer->window_blocks && !make_room(index, ends, diag))
            return RUN_FAILED;
        Block block = next_block(lexer);
        list_places(block.field_ends, (uint32_t)block.base, index_ends(index) + ends);
        Run run = add_rows(lexer, block, ends, lines, stop, index);
        if (run != RUN_ON) return run;
        ends += count_bits(block.field_ends);
        lines += count_bits(block.line_ends);
        if (UNLIKELY(block.misclosed || ends - index->end_count >= lexer->grammar->width))
            return RUN_BAD_ROW;
    }
    index->in_quote = lexer->inside;
    return lexer->inside && (lexer->passage.final || lexer->passage.quote_fails) ? RUN_BAD_ROW
                                                                                 : RUN_DONE;
}

SPECIALIZED Run scan_run(const RowGrammar *grammar, Passage passage, size_t stop, RowIndex *index,
                         Diag *diag) {
    Window window;
    Lexer lexer = lexer_at(grammar, passage, index->next, &window);
    Run run = add_good_rows(&lexer, stop, index, diag);
    index->has_quotes |= lexer.quotes_seen != 0;
    index->has_doubled_quotes |= lexer.doubled_seen != 0;
    index->has_escapes |= lexer.escapes_seen != 0;
    return run;
}

static Run run_portable(const RowGrammar *grammar, Passage passage, size_t stop, RowIndex *index,
                        Diag *diag) {
    return scan_run(grammar, passage, stop, index, diag);
}

#ifdef __x86_64__
__attribute__((target("avx2,bmi,bmi2,popcnt")))
#endif
static Run
run_avx2(const RowGrammar *grammar, Passage passage, size_t stop, RowIndex *index, Diag *diag) {
    return scan_run(grammar, passage, stop, index, diag);
}

bool scan_rows(const RowGrammar *grammar, Passage passage, size_t stop, RowIndex *index,
               Diag *diag) {
    stop = MIN(stop, passage.text.len);
    while (index->next < stop) {
        index->in_quote = false;
        Run run =
            (grammar->cpu.avx2 ? run_avx2 : run_portable)(grammar, passage, stop, index, diag);
        Line line;
        if (run != RUN_BAD_ROW) return run == RUN_DONE;
        if (!scan_line(grammar, passage, index->next, &line)) break;
        index_rows(index)[index->row_count++] =
            (Row){index->next, index->next_line, line.text.len ? BAD_ROW : BLANK_ROW, 0};
        index->next = after_row_end(grammar, passage.text, index->next + line.text.len);
        index->next_line += line.line_ends;
    }
    return true;
}

void row_index_reset(RowIndex *index, size_t start) {
    *index = (RowIndex){.rows = index->rows, .ends = index->ends, .next = (uint32_t)start};
}
