// Cuts U-SQL into tokens.
#include <ctype.h>

#include "usql/parse/rules.h"

// The original reserved every word in capitals. These are the ones that a name may follow, or
// that could be taken for one.
static const char reserved_words[] =
    "ALL AND ANTISEMIJOIN AS ASC BETWEEN BY CASE COLUMN CREATE CROSS DATABASE DECLARE DESC "
    "DISTINCT ELSE ELSEIF END ESCAPE EXCEPT EXISTS EXTRACT FETCH FROM FULL GROUP HAVING IF IN "
    "INDEX INNER INSERT INTERSECT INTO IS JOIN LEFT LIKE NOT NULL ON OR ORDER OUTER OUTPUT RIGHT "
    "SCHEMA SELECT SEMIJOIN STATISTICS TABLE THEN TO UNION USE USING VALUES WHEN WHERE false new "
    "null true";

// The grammar's other words, for hints.
static const char plain_keywords[] =
    "ADD ALTER CLUSTERED CONST DIRECT DISTRIBUTED DROP EXTERNAL FIRST HASH IGNORE INTEGRITY MOVE "
    "NEXT OFFSET ONLY OPTION PARTITION PARTITIONED RANGE REBUILD ROBIN ROUND ROWS SET TRUNCATE "
    "VIOLATION APPLY ASSEMBLY BEGIN EXPLODE FUNCTION OVER PIVOT PROCEDURE PRODUCE REFERENCE "
    "RETURNS "
    "UNPIVOT VIEW";

// Words that are not reserved, and that a quoted name may follow.
static const char name_leaders[] =
    "APPLY ASSEMBLY BEGIN COMBINE CREDENTIAL EXTERNAL FOR FUNCTION PACKAGE PRESORT PROC PROCEDURE "
    "PROCESS PRODUCE READONLY REDUCE REQUIRED SAMPLE SOURCE TYPE VIEW WITH in return";

// "--" and "<>" are mistakes, for which the parser has hints.
static const char symbols[] =
    "== != <= >= << >> && || ?? ?. => -- <> ( ) [ ] { } , ; . : ? + - * / % & | ^ ~ ! < > =";

bool usql_is_keyword(Str word, bool ignore_case) {
    return words_contain(reserved_words, word, ignore_case) ||
           words_contain(plain_keywords, word, ignore_case);
}

// Whether a ":" comes before the expression's end, so that a "?" may have begun a choice.
static bool colon_follows(const Lexer *l) {
    enum { MOST_BYTES_AHEAD = 256 };
    int open = 0;
    char quote = 0;
    for (size_t i = 0; i < MOST_BYTES_AHEAD; i++) {
        char byte = (char)lexer_peek(l, i);
        if (quote) {
            i += byte == '\\';
            if (byte == quote) quote = 0;
            continue;
        }
        if (byte == '"' || byte == '\'') quote = byte;
        open += (byte == '(' || byte == '[') - (byte == ')' || byte == ']');
        if (!open && byte == ':') return true;
        if (open < 0 || byte == ';' || (!open && byte == ',')) return false;
    }
    return true;
}

// `a?[0]`, `a?["key"]` and `a?[i]`, as against `a ? [name] : b` and `a?[name]:b`.
static bool at_conditional_index(const Lexer *l, const Token *previous) {
    return str_is(previous->text, "?") && l->tokens.count > 1 &&
           token_end(previous - 1) + 1 == l->at &&
           (isdigit(lexer_peek(l, 1)) || lexer_peek(l, 1) == '"' || lexer_peek(l, 1) == '\'' ||
            !colon_follows(l));
}

// After an expression or a type, "[" opens an index or an array's brackets.
static bool bracket_opens_name(const Lexer *l) {
    if (lexer_peek(l, 1) == ']' && lexer_peek(l, 2) != ']') return false;
    if (!l->tokens.count) return true;
    const Token *previous = &l->tokens.items[l->tokens.count - 1];
    if (at_conditional_index(l, previous)) return false;
    if (previous->kind == TOKEN_SYMBOL) return !words_contain(") ] }", previous->text, false);
    // The table type in `f(@rows [Type]) RETURNS @result [Type]`.
    if (previous->kind == TOKEN_VARIABLE && l->tokens.count > 1) {
        return token_end(previous) < l->at && isalpha(lexer_peek(l, 1)) &&
               words_contain("( , RETURNS", previous[-1].text, false);
    }
    if (previous->reserved) return !str_is(previous->text, "new");
    return words_contain(name_leaders, previous->text, false);
}

static bool at_string(const Lexer *l) {
    size_t prefix = lexer_peek(l, 0) == '$';
    prefix += lexer_peek(l, prefix) == '@';
    return lexer_peek(l, prefix) == '"';
}

// In `@v SQL.ARRAY<int>= ...` there is no ">=".
static bool in_declared_type(const Lexer *l) {
    enum { MOST_TOKENS_BACK = 64 };
    for (size_t i = l->tokens.count; i-- > 0 && l->tokens.count - i < MOST_TOKENS_BACK;) {
        const Token *token = &l->tokens.items[i];
        if (token->kind == TOKEN_VARIABLE) {
            return i && i + 1 < l->tokens.count && token[1].kind == TOKEN_WORD &&
                   words_contain("DECLARE EXTERNAL CONST EXPORT ( ,", token[-1].text, false);
        }
        if (token->reserved) return false;
        TRY(token->kind == TOKEN_WORD || words_contain("< > . , ? [ ]", token->text, false));
    }
    return false;
}

bool usql_scan(Lexer *l) {
    TRY(lexer_skip_space(l, "//", false));
    if (lexer_done(l)) return true;
    size_t start = l->at;
    int first = lexer_peek(l, 0), second = lexer_peek(l, 1);
    if (isdigit(first) || (first == '.' && isdigit(second))) return usql_scan_number(l);
    if (at_string(l)) return usql_scan_string(l);
    if (first == '\'') return usql_scan_char(l);
    if (first == '@') return lexer_add_variable(l, "");
    if (first == '[' && bracket_opens_name(l)) return lexer_add_quoted_name(l, ']');
    if (first == '?' && isdigit(lexer_peek(l, 2)) && second == '.') return lexer_add_symbol(l, "?");
    if (first == '>' && second == '=' && in_declared_type(l)) return lexer_add_symbol(l, ">");
    if (!lexer_take_word(l, "")) return lexer_add_symbol(l, symbols);
    Token *word = lexer_add(l, TOKEN_WORD, start);
    word->reserved = words_contain(reserved_words, word->text, false);
    return true;
}
