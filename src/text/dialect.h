// How a delimited text file is spelled, for reading and for writing. Strings are UTF-8.
#pragma once

#include "text/rules.h"

// Encodings go by their Windows code pages.
enum {
    CODE_PAGE_UTF16 = 1200,
    CODE_PAGE_UTF16_BIG = 1201,
    CODE_PAGE_WINDOWS = 1252,
    CODE_PAGE_UTF32 = 12000,
    CODE_PAGE_UTF32_BIG = 12001,
    CODE_PAGE_ASCII = 20127,
    CODE_PAGE_UTF7 = 65000,
    CODE_PAGE_UTF8 = 65001,
};

// The statement whose words a hint uses.
typedef enum { SYNTAX_EXTRACT, SYNTAX_TABLE, SYNTAX_COPY, SYNTAX_ROWSET } TextSyntax;

typedef struct {
    Str delimiter;
    Str row_delimiter;  // Empty: read CRLF, LF or CR, and write CRLF.
    bool quoting;
    Str quote;        // With `quoting`; empty is the double quote.
    Str escape;       // One character, or empty.
    Str null_escape;  // Absent if `ptr` is null.
    int code_page;
    bool char_as_text;  // A char is itself, not its code.
    bool header;        // A row names the fields. For reading, it is the last of `skip_rows`.
    Str time_pattern;   // For writing: a .NET format; empty is "O".
    // T-SQL's. Null for U-SQL's, which check every field and have `silent` in place of rejects.
    const FieldRules *rules;

    // Reading only.
    int64_t skip_rows;
    bool silent;
    bool empty_string_is_null;  // Unless it is quoted.
    TextSyntax syntax;
} TextDialect;

static inline Str dialect_quote(const TextDialect *dialect) {
    return !dialect->quoting ? STR("") : dialect->quote.len ? dialect->quote : STR("\"");
}

// Refuses marks that could be taken for one another.
MUST_USE bool dialect_check(const TextDialect *dialect, Diag *diag);
