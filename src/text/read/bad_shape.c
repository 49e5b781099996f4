// Words the error for a row of the wrong shape.
#include "text/read/bad_row.h"

static bool holds(Str text, char byte) { return text.len && memchr(text.ptr, byte, text.len); }

static size_t count_unquoted(Str text, char byte) {
    size_t count = 0, quotes = 0;
    for (size_t i = 0; i < text.len; i++) {
        quotes += text.ptr[i] == '"';
        count += text.ptr[i] == byte && quotes % 2 == 0;
    }
    return count;
}

static bool has_blank_before_quote(const TextDialect *dialect, Str line) {
    return memmem(line.ptr, line.len, (char[]){dialect->delimiter.ptr[0], ' ', '"'}, 3);
}

// True if another common delimiter would give the line the right width.
static bool hint_at_delimiter(const TextDialect *dialect, size_t width, Str line, Diag *diag) {
    static const struct {
        char delimiter;
        const char *extractor, *terminator;
    } known[] = {{',', "Csv()", ","},
                 {'\t', "Tsv()", "\\t"},
                 {';', "Text(delimiter: ';')", ";"},
                 {'|', "Text(delimiter: '|')", "|"}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        size_t count = count_unquoted(line, known[i].delimiter);
        if (!count || count + 1 != width || known[i].delimiter == dialect->delimiter.ptr[0])
            continue;
        diag_hint(diag,
                  dialect->rules ? "The file seems to have another separator. Set FIELD_TERMINATOR "
                                   "or FIELDTERMINATOR to '%s'."
                                 : "The file seems to have another delimiter. Try Extractors.%s.",
                  dialect->rules ? known[i].terminator : known[i].extractor);
        return true;
    }
    return false;
}

static const char *shape_hint(const TextDialect *dialect, size_t width, const Line *line) {
    bool sql = dialect->rules, wide = line->fields > width;
    if (line->quote_open || line->quote_misclosed)
        return sql ? "Inside quotes, a quote is written twice."
                   : "Inside quotes, a quote is written twice. If quotes are only data in this "
                     "file, "
                     "pass quoting: false.";
    if (!line->text.len)
        return "Empty lines are ignored only at the end of a file. Pass silent: true to drop them.";
    if (wide && !dialect->quoting && holds(line->text, '"'))
        return sql ? "If quotes protect separators in this file, set STRING_DELIMITER = '\"'."
                   : "If quotes protect delimiters in this file, pass quoting: true.";
    if (wide && has_blank_before_quote(dialect, line->text))
        return "A quote opens a field only as its first character. Remove the blank before it.";
    if (line->fields == width + 1 && str_ends_with(line->text, dialect->delimiter))
        return "The line ends with a delimiter. If all do, declare one more string column.";
    return sql ? "Declare a column for every field."
               : "Declare a column for every field, or pass silent: true to drop such rows.";
}

static void hint_at_shape(const RowGrammar *grammar, size_t width, const Line *line, int64_t number,
                          Diag *diag) {
    const TextDialect *dialect = &grammar->dialect;
    bool misquoted = line->quote_open || line->quote_misclosed;
    if (holds(line->text, '\0')) {
        diag_hint(diag, dialect->rules ? SQL_UTF16_HINT : UTF16_HINT);
    } else if (hint_at_delimiter(dialect, width, line->text, diag)) {
        return;
    } else if (!misquoted && line->fields == 1 && is_first_row(grammar, number)) {
        diag_hint(diag,
                  dialect->rules
                      ? "If this line is a title, set FIRST_ROW or FIRSTROW to %lld or more."
                      : "If this line is a title, or part of one, pass skipFirstNRows: %lld.",
                  (long long)number + (dialect->rules != NULL));
    } else {
        diag_hint(diag, "%s", shape_hint(dialect, width, line));
    }
}

Str describe_bad_row(const RowGrammar *grammar, size_t width, const Chunk *chunk, const Row *row,
                     int64_t number, Diag *diag) {
    Line line;
    scan_line(grammar, chunk->passage, row->start, &line);
    Shown shown = diag_show(line.text);
    const char *plural = width == 1 ? "" : "s";
    if (row_is_good(row)) line = (Line){.text = line.text, .fields = row->width};
    if (line.quote_misclosed) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "text follows a closing quote: %s", shown.text);
    } else if (line.quote_open && width == MOST_FIELDS) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "the quote that opens field %zu does not close: %s",
                 line.fields, shown.text);
    } else if (line.quote_open) {
        diag_set(diag, E_BAD_ROW, NOWHERE,
                 "the quote that opens field %zu does not close in a row of %zu field%s: %s",
                 line.fields, width, plural, shown.text);
    } else if (!line.text.len) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "expected %zu fields, but the line is empty", width);
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "expected %zu field%s, but found %zu: %s", width, plural,
                 line.fields, shown.text);
    }
    hint_at_shape(grammar, width, &line, number, diag);
    return line.text;
}
