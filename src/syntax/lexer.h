// Tokens, and the scanning that both languages' lexers share.
#pragma once

#include "syntax/tree.h"

typedef enum {
    TOKEN_END,
    TOKEN_ERROR,  // Stands in for TOKEN_END where the text could not be scanned.
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_VARIABLE,
    TOKEN_SYSTEM_VARIABLE,
    TOKEN_LITERAL,
    TOKEN_SYMBOL,
    TOKEN_TEMPLATE,  // $"...": `value` is its format. Each hole's tokens follow, in braces.
} TokenKind;

typedef struct {
    TokenKind kind;
    bool reserved;  // A word that is no name unless it is quoted.
    Pos pos;
    Str text;     // As written.
    Str name;     // Without brackets or quotes.
    size_t span;  // Of a "(": how many tokens further its ")" is, or 0 if it has none.
    const Value *value;
} Token;

typedef struct {
    Arena *arena;    // For names and values, which the tree keeps.
    Arena *scratch;  // For tokens.
    const Script *script;
    Diag *diag;
    size_t at;
    int depth;  // Of strings that hold expressions.
    LIST(Token) tokens;
} Lexer;

static inline Pos lexer_pos(const Lexer *l, size_t offset) {
    return (Pos){l->script, (uint32_t)offset};
}
static inline bool lexer_done(const Lexer *l) { return l->at >= l->script->text.len; }
static inline Str lexer_since(const Lexer *l, size_t start) {
    return str_slice(l->script->text, start, l->at);
}

// The byte `ahead` of the cursor, or 0 past the end.
int lexer_peek(const Lexer *l, size_t ahead);
// Each of these moves past what it names, and says whether that was there.
bool lexer_take(Lexer *l, const char *text);
bool lexer_take_digits(Lexer *l);
bool lexer_take_exponent(Lexer *l);
bool lexer_take_word(Lexer *l, const char *more_letters);
int32_t lexer_take_character(Lexer *l);

// Moves past white space and comments.
MUST_USE bool lexer_skip_space(Lexer *l, const char *line_comment, bool comments_nest);
// Reads up to `closer`, which stands for itself when doubled. The opening began at `start`.
MUST_USE bool lexer_quoted(Lexer *l, size_t start, char closer, Str *out);

// Adds the text from `start` to the cursor. The result is good until the next token is added.
Token *lexer_add(Lexer *l, TokenKind kind, size_t start);
void lexer_add_literal(Lexer *l, size_t start, Value value);
// The cursor is on the opening bracket or quote.
MUST_USE bool lexer_add_quoted_name(Lexer *l, char closer);
// Adds the first of `symbols`, which blanks separate, that is at the cursor.
MUST_USE bool lexer_add_symbol(Lexer *l, const char *symbols);
// Adds @name or @@name.
MUST_USE bool lexer_add_variable(Lexer *l, const char *more_letters);

// Adds the next token, or none at the end of the text.
typedef bool Scanner(Lexer *l);
// Scans the whole script. A failure is left in `diag` and ends the list with TOKEN_ERROR, so that
// the parser can report an earlier mistake first.
void lexer_run(Lexer *l, Scanner *scan);
