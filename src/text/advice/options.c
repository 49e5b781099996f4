#include "text/advice/options.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "text/encoding.h"

static const struct {
    const char *delimiter, *first_row, *row_end, *quoting, *no_quoting;
} words[] = {
    [SYNTAX_EXTRACT] = {.row_end = "rowDelimiter",
                        .quoting = "Use quoting: true",
                        .no_quoting = "Use quoting: false"},
    [SYNTAX_TABLE] = {"FIELD_TERMINATOR", "FIRST_ROW", .quoting = "Use STRING_DELIMITER = '\"'",
                      .no_quoting = "Leave out STRING_DELIMITER"},
    [SYNTAX_COPY] = {"FIELDTERMINATOR", "FIRSTROW", "ROWTERMINATOR", "Use FIELDQUOTE = '\"'",
                     "Use FIELDQUOTE = '0x0B'"},
    [SYNTAX_ROWSET] = {"FIELDTERMINATOR", "FIRSTROW", "ROWTERMINATOR", "Use FIELDQUOTE = '\"'",
                       "Use FIELDQUOTE = '0x0B'"},
};

void hint_add(Diag *diag, const char *format, ...) {
    size_t used = strlen(diag->hint);
    if (used && used + 1 < sizeof diag->hint) diag->hint[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diag->hint + used, sizeof diag->hint - used, format, arguments);
    va_end(arguments);
}

Shown show_delimiter(TextSyntax syntax, char delimiter) {
    Shown shown = {"'\\t'"};
    if (!iscntrl((uint8_t)delimiter)) {
        snprintf(shown.text, sizeof shown.text, "'%c'", delimiter);
    } else if (delimiter != '\t') {
        snprintf(shown.text, sizeof shown.text, "'%s%02X'",
                 syntax == SYNTAX_EXTRACT ? "\\u00" : "0x", (unsigned)delimiter);
    }
    return shown;
}

void advise_delimiter(const TextDialect *dialect, char delimiter, Diag *diag) {
    Shown shown = show_delimiter(dialect->syntax, delimiter);
    if (dialect->syntax != SYNTAX_EXTRACT) {
        hint_add(diag, "Use %s = %s.", words[dialect->syntax].delimiter, shown.text);
    } else if (delimiter == ',' || delimiter == '\t') {
        hint_add(diag, "Use Extractors.%s().", delimiter == ',' ? "Csv" : "Tsv");
    } else {
        hint_add(diag, "Use Extractors.Text(delimiter: %s).", shown.text);
    }
}

void advise_comma_and_blank(const TextDialect *dialect, Diag *diag) {
    if (dialect->syntax == SYNTAX_EXTRACT) {
        hint_add(diag, "Use Trim() on the strings.");
    } else {
        hint_add(diag, "Use %s = ', '.", words[dialect->syntax].delimiter);
    }
}

// Under HEADER_ROW, FIRSTROW is the header's own number.
void advise_skipping(const TextDialect *dialect, int64_t rows, Diag *diag) {
    if (dialect->syntax == SYNTAX_EXTRACT) {
        hint_add(diag, "Use skipFirstNRows: %lld.", (long long)rows);
    } else if (dialect->syntax != SYNTAX_ROWSET || !dialect->header) {
        hint_add(diag, "Use %s = %lld.", words[dialect->syntax].first_row, (long long)rows + 1);
    } else if (rows) {
        hint_add(diag, "Use FIRSTROW = %lld.", (long long)rows);
    } else {
        hint_add(diag, "Use HEADER_ROW = FALSE.");
    }
}

void advise_quoting(const TextDialect *dialect, bool quoting, Diag *diag) {
    hint_add(diag, "%s.",
             quoting ? words[dialect->syntax].quoting : words[dialect->syntax].no_quoting);
}

void advise_encoding(const TextDialect *dialect, int code_page, Diag *diag) {
    if (dialect->syntax == SYNTAX_EXTRACT) {
        hint_add(diag, "Use encoding: Encoding.%s.", encoding_dotnet_name(code_page));
    } else if (dialect->syntax == SYNTAX_ROWSET) {
        hint_add(diag, "Use CODEPAGE = '%d'%s.", code_page,
                 dialect->code_page == CODE_PAGE_UTF16 ? ", and no DATAFILETYPE" : "");
    } else if (code_page == CODE_PAGE_UTF8 || code_page == CODE_PAGE_UTF16) {
        hint_add(diag, "Use ENCODING = 'UTF%d'.", code_page == CODE_PAGE_UTF8 ? 8 : 16);
    } else {
        hint_add(diag,
                 "This statement has no option for that: save the file as UTF-8, or read it with "
                 "OPENROWSET and CODEPAGE = '%d'.",
                 code_page);
    }
}

void advise_usual_row_ends(const TextDialect *dialect, Diag *diag) {
    hint_add(diag, "Leave out %s.", words[dialect->syntax].row_end);
}
