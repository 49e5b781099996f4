// Words the error for a row of the wrong shape.
#include "text/advice/layout.h"
#include "text/advice/numbers.h"
#include "text/advice/options.h"
#include "text/read/bad_row.h"

static bool holds(Str text, char byte) { return text.len && memchr(text.ptr, byte, text.len); }

bool is_total(const RowGrammar *grammar, Str row) {
    Str delimiter = grammar->dialect.delimiter;
    while (str_starts_with(row, delimiter)) row = str_slice(row, delimiter.len, row.len);
    const char *end = memmem(row.ptr, row.len, delimiter.ptr, delimiter.len);
    if (end) row.len = (size_t)(end - row.ptr);
    if (str_take_byte(&row, '"')) row.len -= str_ends_with(row, STR("\""));
    row.len -= str_ends_with(row, STR(":"));
    if (str_equal_fold(str_slice(row, 0, MIN(row.len, 6)), STR("grand ")))
        row = str_slice(row, 6, row.len);
    return words_contain("total totals sum summe gesamt totale totaal", trim_blanks(row), true);
}

bool is_blank_line(const RowGrammar *grammar, Passage passage, const Row *row) {
    Str rest = str_slice(passage.text, row->start, passage.text.len);
    for (; rest.len && !grammar_row_end(grammar, rest); rest = str_slice(rest, 1, rest.len))
        TRY(is_blank_byte(rest.ptr[0]) && !str_starts_with(rest, grammar->dialect.delimiter));
    return true;
}

static bool has_blank_before_quote(const TextDialect *dialect, Str line) {
    return memmem(line.ptr, line.len, (char[]){dialect->delimiter.ptr[0], ' ', '"'}, 3);
}

static const char *width_hint(const TextDialect *dialect, size_t width, const Line *line) {
    bool sql = dialect->rules;
    if (line->fields > width && has_blank_before_quote(dialect, line->text))
        return "A quote opens a field only as its first character. Remove the blank before it.";
    if (line->fields == width + 1 && str_ends_with(line->text, dialect->delimiter))
        return dialect->syntax == SYNTAX_COPY
                   ? "The line ends with a delimiter. If all do, use MATCH_COLUMN_COUNT = 'OFF'."
                   : "The line ends with a delimiter. If all do, declare one more string column.";
    if (line->fields < width && line->fields == 1)
        return sql ? "This may be a note." : "If this is a note, pass silent: true to drop it.";
    if (dialect->header) return "Each row must have as many fields as the header.";
    if (dialect->syntax == SYNTAX_COPY)
        return "The table needs a column for every field, unless MATCH_COLUMN_COUNT = 'OFF'.";
    return sql ? "Declare a column for every field."
               : "Declare a column for every field, or pass silent: true to drop such rows.";
}

static void hint_at_shape(const RowGrammar *grammar, size_t width, const Line *line, int64_t number,
                          Diag *diag) {
    const TextDialect *dialect = &grammar->dialect;
    if (line->quote_open || line->quote_misclosed) {
        hint_add(diag, "Inside quotes, a quote is written twice. Are quotes only data here?");
        advise_quoting(dialect, false, diag);
    } else if (line->fields == 1 && is_first_row(grammar, number) && !dialect->header) {
        hint_add(diag, "This line may be a title, or part of one.");
        advise_skipping(dialect, number, diag);
    } else if (line->fields <= 1 && !trim_blanks(line->text).len) {
        hint_add(diag,
                 "Empty lines are ignored only at the end of a file. Pass silent: true to "
                 "drop others.");
    } else if (width == 1 && has_decimal_comma(line->text)) {
        hint_add(diag, "This looks like a decimal comma.");
        advise_delimiter(dialect, ';', diag);
    } else if (line->fields > width && !dialect->quoting && holds(line->text, '"')) {
        hint_add(diag, "Quotes seem to protect delimiters in this file.");
        advise_quoting(dialect, true, diag);
    } else {
        hint_add(diag, "%s", width_hint(dialect, width, line));
    }
}

bool fail_misquoted_header(Runtime *runtime, const TextInput *input, const TextFile *file,
                           int64_t line, Diag *diag) {
    diag_set(diag, E_BAD_ROW, NOWHERE,
             "a quote in the header does not close, or it has more than %d fields", MOST_FIELDS);
    layout_explains(runtime, input, file, line, diag);
    return fail_at(file->path, line, STR(""), diag);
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
    } else if (width == MOST_FIELDS && line.fields > width) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "a row cannot have more than %d fields", MOST_FIELDS);
    } else if (line.fields <= 1 && !trim_blanks(line.text).len) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "expected %zu fields, but the line %s", width,
                 line.text.len ? "has only blanks" : "is empty");
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "expected %zu field%s, but found %zu: %s", width, plural,
                 line.fields, shown.text);
    }
    hint_at_shape(grammar, width, &line, number, diag);
    return line.text;
}
