// Cuts the format strings of DateTime and TimeSpan into tokens.
#pragma once

#include "convert/culture.h"

enum { FRACTION_DIGITS = 7 };

typedef struct {
    enum {
        TIME_FIELD,    // A run of one letter, as in "yyyy".
        TIME_LITERAL,  // A byte that is quoted or escaped.
        TIME_OTHER,    // Any other byte.
    } kind;
    char byte;
    int count;
} TimeToken;

typedef struct {
    Str rest;
    bool of_span;  // A TimeSpan has fewer letters that make fields.
    char open_quote;
    bool invalid;  // There was an unclosed quote, or a stray `\` or `%`.
} TimeTokens;

static inline bool time_letter_is_field(char byte, bool of_span) {
    switch (byte) {
    case 'd':
    case 'f':
    case 'F':
    case 'h':
    case 'm':
    case 's': return true;
    case 'g':
    case 'H':
    case 'K':
    case 'M':
    case 't':
    case 'y':
    case 'z': return !of_span;
    default: return false;
    }
}

// For a token that starts at a quote, a `\` or a `%`, or inside quotes.
bool time_tokens_next_marked(TimeTokens *tokens, TimeToken *out);

// False at the end, and once the pattern proves invalid.
static inline bool time_tokens_next(TimeTokens *t, TimeToken *out) {
    char byte = t->rest.len ? t->rest.ptr[0] : '\'';
    if (t->open_quote || byte == '\'' || byte == '"' || byte == '\\' || byte == '%')
        return time_tokens_next_marked(t, out);
    bool is_field = time_letter_is_field(byte, t->of_span);
    size_t count = 1;
    while (is_field && count < t->rest.len && t->rest.ptr[count] == byte) count++;
    *out = (TimeToken){is_field ? TIME_FIELD : TIME_OTHER, byte, (int)count};
    t->rest = str_slice(t->rest, count, t->rest.len);
    return true;
}

// A standard DateTime format gives the tokens of the custom one that it stands for. Those that are
// the same everywhere make the culture the invariant one.
TimeTokens timestamp_tokens(Str pattern, const Culture **culture);
