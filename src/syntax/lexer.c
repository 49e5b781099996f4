#include "syntax/lexer.h"

#include <ctype.h>
#include <utf8proc.h>

static Str rest(const Lexer *l) { return str_slice(l->script->text, l->at, l->script->text.len); }

int lexer_peek(const Lexer *l, size_t ahead) {
    Str text = rest(l);
    return ahead < text.len ? (uint8_t)text.ptr[ahead] : 0;
}

bool lexer_take(Lexer *l, const char *text) {
    TRY(str_starts_with(rest(l), str_from(text)));
    l->at += strlen(text);
    return true;
}

bool lexer_take_digits(Lexer *l) {
    size_t start = l->at;
    while (isdigit(lexer_peek(l, 0))) l->at++;
    return l->at > start;
}

bool lexer_take_exponent(Lexer *l) {
    size_t sign = lexer_peek(l, 1) == '+' || lexer_peek(l, 1) == '-';
    TRY(tolower(lexer_peek(l, 0)) == 'e' && isdigit(lexer_peek(l, 1 + sign)));
    l->at += 1 + sign;
    return lexer_take_digits(l);
}

int32_t lexer_take_character(Lexer *l) {
    Str text = rest(l);
    int32_t point = 0;
    ssize_t size = utf8proc_iterate((const uint8_t *)text.ptr, (ssize_t)text.len, &point);
    assert(size >= 0);
    l->at += (size_t)size;
    return point;
}

static bool is_letter(int32_t point, const char *more_letters) {
    if (point < 0x80)
        return isalnum(point) || point == '_' || (point && strchr(more_letters, point));
    utf8proc_category_t category = utf8proc_category(point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_PC;
}

bool lexer_take_word(Lexer *l, const char *more_letters) {
    size_t start = l->at, end = l->at;
    while (is_letter(lexer_take_character(l), more_letters)) end = l->at;
    l->at = end;
    return end > start;
}

static bool take_blank(Lexer *l) {
    // Invisible, and left in scripts that were concatenated or copied from web pages.
    enum { BYTE_ORDER_MARK = 0xFEFF, ZERO_WIDTH_SPACE = 0x200B };
    size_t start = l->at;
    int32_t point = lexer_take_character(l);
    utf8proc_category_t category = utf8proc_category(point);
    if ((point < 0x80 && isspace(point)) || point == BYTE_ORDER_MARK || point == ZERO_WIDTH_SPACE ||
        (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP)) {
        return true;
    }
    l->at = start;
    return false;
}

static bool skip_block_comment(Lexer *l, size_t start, bool comments_nest) {
    for (size_t open = 1; open;) {
        if (lexer_done(l)) {
            return FAIL(l->diag, E_SYNTAX, lexer_pos(l, start), "this comment has no closing */");
        }
        if (lexer_take(l, "*/")) {
            open--;
        } else if (comments_nest && lexer_take(l, "/*")) {
            open++;
        } else {
            l->at++;
        }
    }
    return true;
}

bool lexer_skip_space(Lexer *l, const char *line_comment, bool comments_nest) {
    for (;;) {
        size_t start = l->at;
        if (lexer_take(l, line_comment)) {
            while (!lexer_done(l) && lexer_peek(l, 0) != '\n' && lexer_peek(l, 0) != '\r') l->at++;
        } else if (lexer_take(l, "/*")) {
            TRY(skip_block_comment(l, start, comments_nest));
        } else if (!take_blank(l)) {
            return true;
        }
    }
}

bool lexer_quoted(Lexer *l, size_t start, char closer, Str *out) {
    Builder text = {.arena = l->arena};
    for (; !lexer_done(l); l->at++) {
        char byte = (char)lexer_peek(l, 0);
        if (byte == closer) {
            l->at++;
            if (lexer_peek(l, 0) != closer) {
                *out = builder_str(&text);
                return true;
            }
        }
        builder_char(&text, byte);
    }
    return FAIL(l->diag, E_SYNTAX, lexer_pos(l, start), "the closing %c is missing", closer);
}

Token *lexer_add(Lexer *l, TokenKind kind, size_t start) {
    Token *token = PUSH(l->scratch, &l->tokens);
    *token = (Token){.kind = kind, .pos = lexer_pos(l, start), .text = lexer_since(l, start)};
    token->name = token->text;
    return token;
}

void lexer_add_literal(Lexer *l, size_t start, Value value) {
    lexer_add(l, TOKEN_LITERAL, start)->value = CLONE(l->scratch, value);
}

bool lexer_add_quoted_name(Lexer *l, char closer) {
    size_t start = l->at++;
    Str name;
    TRY(lexer_quoted(l, start, closer, &name));
    if (!name.len || memchr(name.ptr, 0, name.len)) {
        return FAIL(l->diag, E_SYNTAX, lexer_pos(l, start),
                    "a name cannot be empty or hold a zero byte");
    }
    lexer_add(l, TOKEN_QUOTED_NAME, start)->name = name;
    return true;
}

bool lexer_add_symbol(Lexer *l, const char *symbols) {
    size_t start = l->at;
    while (*symbols) {
        Str symbol = {symbols, strcspn(symbols, " ")};
        if (str_starts_with(rest(l), symbol)) {
            l->at += symbol.len;
            lexer_add(l, TOKEN_SYMBOL, start);
            return true;
        }
        symbols += symbol.len + (symbols[symbol.len] == ' ');
    }
    int32_t point = lexer_take_character(l);
    diag_set(l->diag, E_SYNTAX, lexer_pos(l, start), "unexpected character %s (U+%04X)",
             diag_show(lexer_since(l, start)).text, (unsigned)point);
    utf8proc_category_t category = utf8proc_category(point);
    if (category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF) {
        diag_hint(l->diag, "Use straight quotes. Web pages and word processors often curl them.");
    }
    return false;
}

bool lexer_add_variable(Lexer *l, const char *more_letters) {
    size_t start = l->at++;
    TokenKind kind = lexer_take(l, "@") ? TOKEN_SYSTEM_VARIABLE : TOKEN_VARIABLE;
    if (!lexer_take_word(l, more_letters)) {
        return FAIL(l->diag, E_SYNTAX, lexer_pos(l, start), "a variable needs a name after '@'");
    }
    lexer_add(l, kind, start);
    return true;
}

static void match_parentheses(Lexer *l) {
    LIST(Token *) open = {0};
    EACH (token, l->tokens) {
        if (str_is(token->text, "(")) APPEND(l->scratch, &open, token);
        if (str_is(token->text, ")") && open.count) {
            Token *opener = open.items[--open.count];
            opener->span = (size_t)(token - opener);
        }
    }
}

void lexer_run(Lexer *l, Scanner *scan) {
    bool ok = true;
    while (ok && !lexer_done(l)) ok = scan(l);
    lexer_add(l, ok ? TOKEN_END : TOKEN_ERROR, l->at);
    match_parentheses(l);
}
