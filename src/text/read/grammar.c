// Checks a dialect for reading, and works out what the scanner needs to know of it.
#include "base/utf8.h"
#include "text/read/scan.h"

static bool contains(Str text, Str part) {
    return part.len && text.len && memmem(text.ptr, text.len, part.ptr, part.len);
}

static bool is_several_characters(Str text) {
    for (size_t i = 1; i < text.len; i++) {
        if (!utf8_continues(text.ptr[i])) return true;
    }
    return false;
}

static bool in_row_end(const TextDialect *dialect, Str part) {
    return contains(dialect->row_delimiter.len ? dialect->row_delimiter : STR("\r\n"), part);
}

static const char *find_clash(const RowGrammar *grammar) {
    const TextDialect *d = &grammar->dialect;
    if (!d->delimiter.len) return "the delimiter is empty";
    if (grammar_row_end(grammar, d->delimiter)) return "the delimiter also ends a row";
    if (contains(d->delimiter, d->escape) || in_row_end(d, d->escape))
        return "the escape character is also a delimiter";
    if (contains(d->delimiter, d->quote) || in_row_end(d, d->quote))
        return "a delimiter cannot hold a quote while quoting is on";
    if (contains(d->quote, d->delimiter) || grammar_row_end(grammar, d->quote))
        return "the quote cannot hold a delimiter";
    return NULL;
}

bool grammar_init(RowGrammar *out, const TextDialect *dialect, size_t width, Cpu cpu, Diag *diag) {
    Str quote = dialect_quote(dialect);
    size_t longest = MAX(MAX(dialect->delimiter.len, dialect->row_delimiter.len),
                         MAX(dialect->escape.len, quote.len));
    *out = (RowGrammar){.dialect = *dialect,
                        .least_width = MAX(width, 1),
                        .width = width ? width : MOST_FIELDS,
                        .cpu = cpu,
                        .find = find_select(cpu),
                        .lookahead = MAX(longest, 2),
                        .delimiters_overlap = is_several_characters(dialect->delimiter),
                        .row_ends_overlap = is_several_characters(dialect->row_delimiter),
                        .quotes_overlap = is_several_characters(quote)};
    out->overlaps = out->delimiters_overlap || out->row_ends_overlap || out->quotes_overlap;
    out->dialect.quote = quote;
    // The escape character never protects a quote, and a quote already protects itself.
    if (str_equal(dialect->escape, quote)) out->dialect.escape = (Str){0};
    if (longest > LONGEST_DELIMITER)
        return FAIL(diag, E_LIMIT, NOWHERE, "a delimiter is longer than %d bytes",
                    LONGEST_DELIMITER);
    const char *clash = find_clash(out);
    return !clash || FAIL(diag, E_BAD_ARGUMENT, NOWHERE, "%s", clash);
}

size_t grammar_row_end(const RowGrammar *grammar, Str text) {
    Str custom = grammar->dialect.row_delimiter;
    if (custom.len) return str_starts_with(text, custom) ? custom.len : 0;
    if (!text.len || (text.ptr[0] != '\r' && text.ptr[0] != '\n')) return 0;
    return str_starts_with(text, STR("\r\n")) ? 2 : 1;
}

size_t grammar_protected(const RowGrammar *grammar, Str text) {
    const TextDialect *d = &grammar->dialect;
    size_t row_end = grammar_row_end(grammar, text);
    if (row_end) return row_end;
    if (str_starts_with(text, d->delimiter)) return d->delimiter.len;
    return str_starts_with(text, d->escape) ? d->escape.len : 0;
}

bool dialect_check(const TextDialect *dialect, Diag *diag) {
    return grammar_init(&(RowGrammar){0}, dialect, 1, (Cpu){0}, diag);
}
