#include "text/bad_row.h"

#include <stdio.h>

#include "text/encoding.h"

enum { LONGEST_RESPELLED = 64 };

// Puts the file and line before the message.
static void place(const Chunk *chunk, int64_t line, const Column *column, Diag *diag) {
    Str name = column ? column->name : STR("");
    diag_set(diag, diag->code, NOWHERE, "%.*s, line %lld%s%.*s: %s",
             STR_ARG(in_file_path(chunk->cursor->file)), (long long)line, column ? ", column " : "",
             STR_ARG(name), diag->message);
}

static size_t count_byte(Str text, char byte) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++) count += text.ptr[i] == byte;
    return count;
}

static bool is_first_row(const Grammar *grammar, int64_t line) {
    return line == grammar->dialect.skip_rows + 1;
}

static const char UTF16_HINT[] =
    "The zero bytes suggest UTF-16. Pass encoding: Encoding.Unicode, or Encoding.BigEndianUnicode.";

static bool is_null_word(Str text) {
    static const char *const words[] = {"null", "\\N", "NA", "N/A", "#N/A", "none", "nil", "-"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (str_equal_fold(text, str_from(words[i]))) return true;
    }
    return false;
}

static bool has_digit(Str text) {
    for (size_t i = 0; i < text.len; i++) {
        if (is_digit_byte(text.ptr[i])) return true;
    }
    return false;
}

// Whether it is a date once its first two numbers change places.
static bool is_day_first(Str text) {
    char spelled[LONGEST_RESPELLED], swapped[2 * LONGEST_RESPELLED], day[3], mark, month[3];
    int used = 0;
    int64_t us;
    snprintf(spelled, sizeof spelled, "%.*s", STR_ARG(text));
    TRY(sscanf(spelled, " %2[0-9]%c%2[0-9]%n", day, &mark, month, &used) == 3);
    snprintf(swapped, sizeof swapped, "%s%c%s%s", month, mark, day, spelled + used);
    return parse_succeeded(parse_timestamp(str_from(swapped), &us));
}

static bool is_real(Str text) {
    double real;
    return parse_real(text, TYPE(DOUBLE), 0, &real) == PARSE_OK;
}

static const char *number_hint(Str text, Type type) {
    if (is_real(text))
        return type_is_integer(type)
                   ? "Declare the column as decimal or double."
                   : "A decimal has only digits and a point. Declare the column as double.";
    const char *comma = memrchr(text.ptr, ',', text.len);
    if (!has_digit(text)) return NULL;
    if (!comma)
        return "A number has no unit, brackets or other marks. Extract the column as a string, "
               "and clean it.";
    Str after = str_slice(text, (size_t)(comma + 1 - text.ptr), text.len);
    if (count_byte(after, '.') || count_byte(text, ',') > 1 ||
        (after.len == 3 && !count_byte(text, '.')))
        return "Numbers have no thousands separators. Extract the column as a string, and use "
               "Decimal.Parse.";
    return "This looks like a decimal comma. Extract the column as a string, and use "
           "Decimal.Parse(s.Replace(\".\", \"\").Replace(\",\", \".\")).";
}

static const char *spelling_hint(const TextDialect *dialect, Str text, Type type) {
    if (count_byte(text, '\0')) return UTF16_HINT;
    if (!dialect->quoting && text.ptr[0] == '"') return "The field is quoted. Pass quoting: true.";
    if (type_is_number(type)) return number_hint(text, type);
    switch (type.kind) {
    case TYPE_BOOL:
        return "A bool is true or false. Extract other spellings as a string or an int.";
    case TYPE_CHAR:
        return dialect->char_as_text ? "A char is one UTF-16 unit. Declare the column as string."
                                     : "A char is read as its code. Pass charFormat: \"string\" to "
                                       "read the character.";
    case TYPE_BINARY: return "A byte[] is written as pairs of hexadecimal digits.";
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return is_day_first(text) ? "The day seems to come first, but dates are read month first. "
                                    "Extract the column as a string, and use DateTime.ParseExact."
                                  : "Dates are read as yyyy-MM-dd or M/d/yyyy. Extract other "
                                    "spellings as a string, and use DateTime.ParseExact.";
    default: return NULL;
    }
}

static void hint_at_value(const Grammar *grammar, const BadField *field, Diag *diag) {
    Type type = field->column->type;
    Str text = field->text;
    bool named = str_equal_fold(text, field->column->name);
    bool is_word = !has_digit(text) && text.len > 1 && !is_real(text);
    // Once rows are skipped, only the column's own name suggests that too few were.
    bool is_header = named ? is_first_row(grammar, field->line) : is_word && field->line == 1;
    const char *hint = spelling_hint(&grammar->dialect, text, type);
    if (is_null_word(text)) {
        diag_hint(diag, "If that means null, pass nullEscape: @\"%.*s\"%s.", STR_ARG(text),
                  type.nullable ? "" : " and make the column nullable");
    } else if (is_header && hint != UTF16_HINT) {
        diag_hint(diag, "If this line is a header, pass skipFirstNRows: %lld.",
                  (long long)field->line);
    } else if (named) {
        diag_hint(
            diag,
            "This looks like a header. skipFirstNRows skips rows only at the start of each file.");
    } else if (hint) {
        diag_hint(diag, "%s", hint);
    } else {
        diag_hint(diag,
                  "Declare the columns in the file's order. To read bad values as null, make the "
                  "column nullable and pass silent: true.");
    }
}

bool fail_bad_field(const Grammar *grammar, const Chunk *chunk, const BadField *field, Diag *diag) {
    Type type = field->column->type;
    const char *name = type_name(type);
    const char *article = type.kind == TYPE_INT32 || type.kind == TYPE_INT8 ? "an" : "a";
    Shown shown = diag_show(field->text);
    bool null = field->is_null_escape || !field->text.len;
    if (null) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "the field is %s, but %s %s cannot be null",
                 field->text.len ? shown.text : "empty", article, name);
    } else if (field->result == PARSE_OVERFLOW) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "%s overflows the range of %s %s", shown.text, article,
                 name);
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "%s is not %s %s", shown.text, article, name);
    }
    place(chunk, field->line, field->column, diag);
    if (null) {
        diag_hint(diag, "Declare the column as %s? to read this as null.", name);
    } else if (field->result != PARSE_OVERFLOW) {
        hint_at_value(grammar, field, diag);
    } else if (type.kind == TYPE_DECIMAL) {
        diag_hint(
            diag,
            "A decimal has %d digits before the point. Declare the column as double or string.",
            type.precision - type.scale);
    } else if (type_is_number(type)) {
        diag_hint(diag, "Declare the column with a wider type.");
    }
    return false;
}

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

// How to read the line, if another common delimiter would give it the right width.
static const char *fitting_extractor(const Grammar *grammar, Str line) {
    static const struct {
        char delimiter;
        const char *extractor;
    } known[] = {{',', "Csv()"},
                 {'\t', "Tsv()"},
                 {';', "Text(delimiter: ';')"},
                 {'|', "Text(delimiter: '|')"}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        size_t count = count_unquoted(line, known[i].delimiter);
        if (count && count + 1 == grammar->width &&
            known[i].delimiter != grammar->dialect.delimiter.ptr[0])
            return known[i].extractor;
    }
    return NULL;
}

static void hint_at_shape(const Grammar *grammar, const Line *line, int64_t number, Diag *diag) {
    const TextDialect *dialect = &grammar->dialect;
    const char *extractor = fitting_extractor(grammar, line->text);
    bool wide = line->fields > grammar->width;
    if (count_byte(line->text, '\0')) {
        diag_hint(diag, "%s", UTF16_HINT);
    } else if (extractor) {
        diag_hint(diag, "The file seems to have another delimiter. Try Extractors.%s.", extractor);
    } else if (line->quote_open || line->quote_misclosed) {
        diag_hint(diag,
                  "Inside quotes, a quote is written twice. If quotes are only data in this file, "
                  "pass quoting: false.");
    } else if (line->fields == 1 && is_first_row(grammar, number)) {
        diag_hint(diag, "If this line is a title, or part of one, pass skipFirstNRows: %lld.",
                  (long long)number);
    } else if (!line->text.len) {
        diag_hint(
            diag,
            "Empty lines are ignored only at the end of a file. Pass silent: true to drop them.");
    } else if (wide && !dialect->quoting && count_byte(line->text, '"')) {
        diag_hint(diag, "If quotes protect delimiters in this file, pass quoting: true.");
    } else if (wide && has_blank_before_quote(dialect, line->text)) {
        diag_hint(diag,
                  "A quote opens a field only as its first character. Remove the blank before it.");
    } else if (line->fields == grammar->width + 1 &&
               str_ends_with(line->text, dialect->delimiter)) {
        diag_hint(diag,
                  "The line ends with a delimiter. If all do, declare one more string column.");
    } else {
        diag_hint(diag,
                  "Declare a column for every field, or pass silent: true to drop such rows.");
    }
}

bool fail_bad_row(const Grammar *grammar, const Chunk *chunk, const Row *row, int64_t number,
                  Diag *diag) {
    Line line;
    scan_line(grammar, chunk->passage, row->start, &line);
    Shown shown = diag_show(line.text);
    const char *plural = grammar->width == 1 ? "" : "s";
    if (line.quote_misclosed) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "text follows a closing quote: %s", shown.text);
    } else if (line.quote_open) {
        diag_set(diag, E_BAD_ROW, NOWHERE,
                 "the quote that opens field %zu does not close in a row of %zu field%s: %s",
                 line.fields, grammar->width, plural, shown.text);
    } else if (!line.text.len) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "expected %zu fields, but the line is empty",
                 grammar->width);
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "expected %zu field%s, but found %zu: %s",
                 grammar->width, plural, line.fields, shown.text);
    }
    place(chunk, number, NULL, diag);
    hint_at_shape(grammar, &line, number, diag);
    return false;
}

bool fail_bad_encoding(const Chunk *chunk, Diag *diag) {
    int code_page = chunk->cursor->code_page;
    const char *name = encoding_iconv_name(code_page);
    if (code_page == CODE_PAGE_UTF8 || code_page == CODE_PAGE_ASCII) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "byte 0x%02X is not valid in the encoding %s",
                 (uint8_t)chunk->passage.text.ptr[chunk->invalid], name);
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "the text is not valid in the encoding %s", name);
    }
    place(chunk, chunk->invalid_line, NULL, diag);
    diag_hint(
        diag, "Pass the file's own encoding, as in encoding: %s.",
        code_page == CODE_PAGE_UTF8 ? "Encoding.GetEncoding(\"Windows-1252\")" : "Encoding.UTF8");
    return false;
}
