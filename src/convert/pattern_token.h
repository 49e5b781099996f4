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
    const char *letters;  // Those that make fields.
    char open_quote;
    bool invalid;  // There was an unclosed quote, or a stray `\` or `%`.
} TimeTokens;

// False at the end, and once the pattern proves invalid.
bool time_tokens_next(TimeTokens *tokens, TimeToken *out);

// A standard DateTime format gives the tokens of the custom one that it stands for. Those that are
// the same everywhere make the culture the invariant one.
TimeTokens timestamp_tokens(Str pattern, const Culture **culture);
