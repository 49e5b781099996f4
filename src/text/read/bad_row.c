#include "text/read/bad_row.h"

#include <stdio.h>

#include "text/encoding.h"

enum { LONGEST_RESPELLED = 64 };

bool fail_at(Str path, int64_t line, Str column, Diag *diag) {
    Diag cause = *diag;
    diag_set(diag, cause.code, NOWHERE, "%.*s, line %lld%s%.*s: %s", STR_ARG(path), (long long)line,
             column.len ? ", column " : "", STR_ARG(column), cause.message);
    diag_hint(diag, "%s", cause.hint);
    return false;
}

static size_t count_byte(Str text, char byte) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++) count += text.ptr[i] == byte;
    return count;
}

bool is_null_word(Str text) {
    static const char *const words[] = {"null", "\\N", "NA", "N/A", "#N/A", "none", "nil", "-"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (str_equal_fold(text, str_from(words[i]))) return true;
    }
    return false;
}

bool has_digit(Str text) {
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

static void hint_at_value(const RowGrammar *grammar, const BadField *field, Diag *diag) {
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
    } else if (is_header && !count_byte(text, '\0')) {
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

bool fail_bad_field(const RowGrammar *grammar, const Chunk *chunk, const BadField *field,
                    Diag *diag) {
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
    fail_at(chunk->cursor->file->path, field->line, field->column->name, diag);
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

void hint_at_reject(const RowGrammar *grammar, const BadField *field, Diag *diag) {
    Str text = field->text;
    bool is_number = tsql_is_numeric(field->column->type);
    bool is_word = !has_digit(text) && text.len > 1 && field->column->type.kind != TYPE_STRING;
    bool named = str_equal_fold(text, field->column->name);
    if (count_byte(text, '\0')) {
        diag_hint(diag, "%s", SQL_UTF16_HINT);
    } else if (is_null_word(text) && !tsql_is_text(field->column->type)) {
        diag_hint(diag, "Only an empty field is null. Read the column as text, and use NULLIF.");
    } else if (named ? is_first_row(grammar, field->line) : is_word && field->line == 1) {
        diag_hint(diag, "If this line is a header, set FIRST_ROW or FIRSTROW to %lld.",
                  (long long)field->line + 1);
    } else if (!grammar->dialect.quoting && str_starts_with(text, STR("\""))) {
        diag_hint(diag, "The field is quoted. Set STRING_DELIMITER = '\"'.");
    } else if (is_number && has_digit(text) && count_byte(text, ',')) {
        diag_hint(diag, "A number has no commas. Read the column as text, and use REPLACE.");
    } else if (tsql_is_temporal(field->column->type) &&
               !grammar->dialect.rules->dates.pattern.len && is_day_first(text)) {
        diag_hint(diag, "The day seems to come first. Say so with DATE_FORMAT or DATEFORMAT.");
    }
}

// The magic number, and the first byte of a page header.
static bool is_parquet(const Chunk *chunk) {
    Str text = chunk->passage.text, start = STR("PAR1\x15");
    return memmem(text.ptr, text.len, start.ptr, start.len);
}

bool fail_bad_encoding(const RowGrammar *grammar, const Chunk *chunk, Diag *diag) {
    int code_page = chunk->cursor->code_page;
    const char *name = encoding_iconv_name(code_page);
    if (code_page == CODE_PAGE_UTF8 || code_page == CODE_PAGE_ASCII) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "byte 0x%02X is not valid in the encoding %s",
                 (uint8_t)chunk->passage.text.ptr[chunk->invalid], name);
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "the text is not valid in the encoding %s", name);
    }
    if (is_parquet(chunk)) {
        diag_hint(diag, "This is a Parquet file. Use %s.",
                  grammar->dialect.rules ? "'PARQUET' as the FILE_TYPE, FORMAT or FORMAT_TYPE"
                                         : "Extractors.Parquet()");
    } else if (grammar->dialect.rules) {
        diag_hint(diag,
                  "Name the file's own encoding, as in ENCODING = 'UTF16' or, for OPENROWSET, "
                  "CODEPAGE = '1252'.");
    } else {
        diag_hint(diag, "Pass the file's own encoding, as in encoding: %s.",
                  code_page == CODE_PAGE_UTF8 ? "Encoding.GetEncoding(\"Windows-1252\")"
                                              : "Encoding.UTF8");
    }
    return fail_at(chunk->cursor->file->path, chunk->invalid_line, STR(""), diag);
}
