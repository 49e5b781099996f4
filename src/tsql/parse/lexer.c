// Cuts T-SQL into tokens.
#include <ctype.h>

#include "convert/parse.h"
#include "convert/unicode.h"
#include "tsql/parse/batches.h"
#include "tsql/parse/rules.h"
#include "tsql/types.h"

// Those of SQL Server's reserved words that begin or continue a clause. EXTERNAL is left out, as
// it is a common name for a schema.
static const char reserved_words[] =
    "ALL AND ANY AS ASC BETWEEN BY CASE CHECK COLLATE CONSTRAINT CROSS CURRENT_DATE "
    "CURRENT_TIMESTAMP CURRENT_USER DEFAULT DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS FOR "
    "FOREIGN FROM FULL GROUP HAVING IN INNER INTERSECT INTO IS JOIN LEFT LIKE NOT NULL ON OPTION "
    "OR ORDER OUTER OVER PERCENT PIVOT PRIMARY RIGHT SESSION_USER SOME SYSTEM_USER TABLE "
    "TABLESAMPLE THEN TOP UNION UNIQUE UNPIVOT USER VALUES WHEN WHERE WITH " STATEMENT_WORDS;

static const char symbols[] =
    "<> != <= >= !< !> == || :: ( ) { } , ; . : + - * / % & | ^ ~ < > = !";
static const char more_letters[] = "@#$";

static bool scan_string(Lexer *l) {
    size_t start = l->at;
    bool unicode = lexer_peek(l, 0) != '\'';
    l->at += 1 + unicode;
    Str text;
    TRY(lexer_quoted(l, start, '\'', &text));
    Type type = tsql_string_type(unicode, (int64_t)MAX(utf16_length(text), 1));
    lexer_add_literal(l, start, value_text(type, text));
    return true;
}

// An odd number of digits has a zero put before it.
static void scan_binary(Lexer *l, size_t start) {
    while (isxdigit(lexer_peek(l, 0))) l->at++;
    Str digits = lexer_since(l, start + 2);
    if (digits.len % 2) digits = str_format(l->scratch, "0%.*s", STR_ARG(digits));
    char *bytes = arena_alloc(l->arena, digits.len / 2 + 1);
    size_t size = 0;
    parse_hex(digits, bytes, &size);
    Type type = {.kind = TYPE_BINARY, .length = size > MOST_BYTES ? 0 : (int32_t)MAX(size, 1)};
    lexer_add_literal(l, start, value_text(type, (Str){bytes, size}));
}

static bool read_exact(Str text, size_t whole_digits, Value *out) {
    size_t scale = text.len - MIN(whole_digits + 1, text.len), zeros = 0;
    while (zeros < whole_digits && text.ptr[zeros] == '0') zeros++;
    size_t precision = MAX(whole_digits - zeros + scale, 1);
    TRY(precision <= MOST_PRECISION);
    out->type = DECIMAL(precision, scale);
    TRY(parse_succeeded(parse_decimal(text, out->type, 0, &out->integer)));
    if (whole_digits == text.len && out->integer <= INT32_MAX) out->type = TYPE(INT32);
    return true;
}

static bool scan_number(Lexer *l) {
    size_t start = l->at;
    if (lexer_take(l, "0x") || lexer_take(l, "0X")) {
        scan_binary(l, start);
        return true;
    }
    lexer_take_digits(l);
    size_t whole_digits = l->at - start;
    if (lexer_take(l, ".")) lexer_take_digits(l);
    bool is_real = lexer_take_exponent(l);
    Str text = lexer_since(l, start);
    Value value = {.type = TYPE(DOUBLE)};
    if (is_real ? !parse_succeeded(parse_real(text, value.type, 0, &value.real))
                : !read_exact(text, whole_digits, &value)) {
        return FAIL(l->diag, E_OVERFLOW, lexer_pos(l, start), "the number %s %s",
                    diag_show(text).text, is_real ? "overflows float" : "has more than 38 digits");
    }
    lexer_add_literal(l, start, value);
    return true;
}

// money = "$" number
static bool scan_money(Lexer *l) {
    size_t start = l->at++;
    lexer_take_digits(l);
    if (lexer_take(l, ".")) lexer_take_digits(l);
    Value value = {.type = MONEY};
    if (!parse_succeeded(parse_decimal(lexer_since(l, start + 1), value.type, NUMBER_HALF_AWAY,
                                       &value.integer))) {
        return FAIL(l->diag, E_OVERFLOW, lexer_pos(l, start), "the number %s overflows money",
                    diag_show(lexer_since(l, start)).text);
    }
    lexer_add_literal(l, start, value);
    return true;
}

// A scripting variable that was left as it is, for a check of syntax alone, is part of a word.
static bool take_word(Lexer *l) {
    TRY(lexer_take_word(l, more_letters));
    for (size_t size; l->script->text.ptr[l->at - 1] == '$' &&
                      (size = scripting_variable_size(l->script->text, l->at - 1));) {
        l->at += size - 1;
        lexer_take_word(l, more_letters);
    }
    return true;
}

static bool starts_number(const Lexer *l, size_t ahead) {
    return isdigit(lexer_peek(l, ahead + (lexer_peek(l, ahead) == '.')));
}

bool tsql_scan(Lexer *l) {
    TRY(lexer_skip_space(l, "--", true));
    if (lexer_done(l)) return true;
    size_t start = l->at;
    int first = lexer_peek(l, 0), second = lexer_peek(l, 1);
    if (starts_number(l, 0)) return scan_number(l);
    if (first == '$' && starts_number(l, 1)) return scan_money(l);
    if (first == '\'' || (first == 'N' && second == '\'')) return scan_string(l);
    if (first == '@') return lexer_add_variable(l, more_letters);
    if (first == '[' || first == '"') return lexer_add_quoted_name(l, first == '[' ? ']' : '"');
    if (!take_word(l)) return lexer_add_symbol(l, symbols);
    Token *word = lexer_add(l, TOKEN_WORD, start);
    word->reserved = words_contain(reserved_words, word->text, true);
    return true;
}
