#include "text/read/bad_row.h"

#include "text/advice/dates.h"
#include "text/advice/numbers.h"
#include "text/advice/options.h"
#include "text/encoding.h"

bool fail_at(Str path, int64_t line, Str column, Diag *diag) {
    Diag cause = *diag;
    diag_set(diag, cause.code, NOWHERE, "%.*s, line %lld%s%.*s: %s", STR_ARG(path), (long long)line,
             column.len ? ", column " : "", STR_ARG(column), cause.message);
    diag_hint(diag, "%s", cause.hint);
    return false;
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

static bool is_real(Str text) {
    double real;
    return parse_real(text, TYPE(DOUBLE), 0, &real) == PARSE_OK;
}

bool advise_spelling(const TextDialect *dialect, const Column *column, Str text, Diag *diag) {
    Type type = column->type;
    if (tsql_is_text(type)) return false;
    if (is_null_word(text) && dialect->rules) {
        hint_add(diag, NULL_WORD_HINT);
    } else if (is_null_word(text)) {
        hint_add(diag, "If that means null, pass nullEscape: @\"%.*s\"%s.", STR_ARG(text),
                 type.nullable ? "" : " and make the column nullable");
    } else if (!dialect->quoting && str_starts_with(text, STR("\""))) {
        hint_add(diag, "The field is quoted.");
        advise_quoting(dialect, true, diag);
    } else if (tsql_is_dated(type)) {
        return advise_date(dialect, column, text, diag);
    } else {
        return type.kind != TYPE_BOOL && tsql_is_numeric(type) &&
               advise_number(dialect, column, text, diag);
    }
    return true;
}

// A header above the data is the layout's to find.
static bool hint_at_other_row(const RowGrammar *grammar, const BadField *field, Diag *diag) {
    Str text = field->text;
    bool named = str_equal_fold(text, field->column->name);
    bool is_word =
        !has_digit(text) && text.len > 1 && !is_real(text) && !tsql_is_text(field->column->type);
    if (named ? is_first_row(grammar, field->line) : is_word && field->line == 1) {
        hint_add(diag, "This line may be a header.");
        advise_skipping(&grammar->dialect, field->line, diag);
    } else if (named) {
        hint_add(diag, "This looks like a header, and only those at a file's start are skipped.");
    } else {
        TRY(is_total(grammar, text));
        hint_add(diag, "This looks like a row of totals.");
    }
    return true;
}

static const char *type_hint(const TextDialect *dialect, Str text, Type type) {
    if (type_is_number(type) && is_real(text))
        return type_is_integer(type)
                   ? "Declare the column as decimal or double."
                   : "A decimal has only digits and a point. Declare the column as double.";
    if (type_is_number(type) && has_digit(text))
        return "A number has no unit, brackets or other marks. Extract the column as a string, "
               "and clean it.";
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
        return "Dates are read as yyyy-MM-dd or M/d/yyyy. Extract other spellings as a string, and "
               "use DateTime.ParseExact.";
    default:
        return "Declare the columns in the file's order. To read bad values as null, make the "
               "column nullable and pass silent: true.";
    }
}

static void hint_at_value(const RowGrammar *grammar, const BadField *field, Diag *diag) {
    if (advise_spelling(&grammar->dialect, field->column, field->text, diag)) return;
    if (!hint_at_other_row(grammar, field, diag)) {
        hint_add(diag, "%s", type_hint(&grammar->dialect, field->text, field->column->type));
    } else if (!is_first_row(grammar, field->line)) {
        hint_add(diag, "To drop it, make the columns nullable, pass silent: true, and filter.");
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
    Type type = field->column->type;
    if (advise_spelling(&grammar->dialect, field->column, field->text, diag) ||
        hint_at_other_row(grammar, field, diag) || diag->hint[0])
        return;
    if (tsql_is_exact(type) && is_real(field->text)) {
        hint_add(diag, "Declare the column as %sfloat.", tsql_is_whole(type) ? "decimal or " : "");
    } else if (type.kind == TYPE_BOOL) {
        hint_add(diag, "A bit is 0, 1, true or false. Read other spellings as text.");
    } else if (!tsql_is_text(type)) {
        hint_add(diag, "To keep such rows, read the column as text, and use TRY_CAST.");
    }
}

bool fail_other_encoding(const TextDialect *dialect, Str path, int code_page, Diag *diag) {
    diag_set(diag, E_BAD_ROW, NOWHERE, "%.*s, line 1: the text seems to be %s, not %s",
             STR_ARG(path), encoding_iconv_name(code_page),
             encoding_iconv_name(dialect->code_page));
    advise_encoding(dialect, code_page, diag);
    return false;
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
    } else if (code_page == CODE_PAGE_UTF8) {
        hint_add(diag, "Such text is most often Windows-1252.");
        advise_encoding(&grammar->dialect, CODE_PAGE_WINDOWS, diag);
    } else {
        hint_add(diag, "It may be UTF-8.");
        advise_encoding(&grammar->dialect, CODE_PAGE_UTF8, diag);
    }
    return fail_at(chunk->cursor->file->path, chunk->invalid_line, STR(""), diag);
}
