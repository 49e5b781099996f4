#include "convert/pattern_token.h"

#include <ctype.h>

static char take_byte(TimeTokens *t) {
    if (!t->rest.len) {
        t->invalid = true;
        return 0;
    }
    t->rest.len--;
    return *t->rest.ptr++;
}

static void skip_quotes(TimeTokens *t) {
    while (t->rest.len) {
        char next = t->rest.ptr[0];
        if (t->open_quote ? next != t->open_quote : next != '\'' && next != '"') return;
        take_byte(t);
        t->open_quote = t->open_quote ? 0 : next;
    }
    if (t->open_quote) t->invalid = true;
}

bool time_tokens_next_marked(TimeTokens *t, TimeToken *out) {
    skip_quotes(t);
    if (!t->rest.len) return false;
    char byte = t->rest.ptr[0];
    if (!t->open_quote && byte != '\\' && byte != '%') return time_tokens_next(t, out);
    take_byte(t);
    if (byte == '\\' || t->open_quote) {
        *out = (TimeToken){TIME_LITERAL, byte == '\\' ? take_byte(t) : byte, 1};
        return !t->invalid;
    }
    byte = take_byte(t);
    if (strchr("%'\"\\", byte)) t->invalid = true;
    *out = (TimeToken){time_letter_is_field(byte, t->of_span) ? TIME_FIELD : TIME_OTHER, byte, 1};
    return !t->invalid;
}

static const char *standard_format(char letter, const Culture **culture) {
    const char *letters = CULTURE_FORMATS;
    if (letter == 'm' || letter == 'y') letter = (char)toupper(letter);
    const char *found = letter ? strchr(letters, letter == 'U' ? 'F' : letter) : NULL;
    if (found) return (*culture)->formats[found - letters];
    *culture = &cultures[CULTURE_INVARIANT];
    switch (letter) {
    case 'o':
    case 'O': return "yyyy-MM-ddTHH:mm:ss.fffffffK";
    case 'r':
    case 'R': return "ddd, dd MMM yyyy HH':'mm':'ss 'GMT'";
    case 's': return "yyyy'-'MM'-'dd'T'HH':'mm':'ss";
    case 'u': return "yyyy'-'MM'-'dd HH':'mm':'ss'Z'";
    default: return NULL;
    }
}

TimeTokens timestamp_tokens(Str pattern, const Culture **culture) {
    TimeTokens tokens = {.rest = pattern};
    if (pattern.len > 1) return tokens;
    const char *custom = standard_format(pattern.len ? pattern.ptr[0] : 'G', culture);
    if (!custom) return (TimeTokens){.invalid = true};
    tokens.rest = str_from(custom);
    return tokens;
}
