#include "convert/pattern_token.h"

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

bool time_tokens_next(TimeTokens *t, TimeToken *out) {
    skip_quotes(t);
    if (!t->rest.len) return false;
    char byte = take_byte(t);
    if (byte == '\\' || t->open_quote) {
        *out = (TimeToken){TIME_LITERAL, byte == '\\' ? take_byte(t) : byte, 1};
        return !t->invalid;
    }
    bool alone = byte == '%';
    if (alone) {
        byte = take_byte(t);
        if (strchr("%'\"\\", byte)) t->invalid = true;
    }
    *out = (TimeToken){byte && strchr(t->letters, byte) ? TIME_FIELD : TIME_OTHER, byte, 1};
    while (out->kind == TIME_FIELD && !alone && t->rest.len && t->rest.ptr[0] == byte) {
        take_byte(t);
        out->count++;
    }
    return !t->invalid;
}

static const struct {
    const char *letters, *custom;
} standard_formats[] = {
    {"d", "M/d/yyyy"},
    {"D", "dddd, MMMM d, yyyy"},
    {"f", "dddd, MMMM d, yyyy h:mm tt"},
    {"FU", "dddd, MMMM d, yyyy h:mm:ss tt"},
    {"g", "M/d/yyyy h:mm tt"},
    {"G", "M/d/yyyy h:mm:ss tt"},
    {"mM", "MMMM d"},
    {"oO", "yyyy-MM-ddTHH:mm:ss.fffffffK"},
    {"rR", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"},
    {"s", "yyyy-MM-ddTHH:mm:ss"},
    {"t", "h:mm tt"},
    {"T", "h:mm:ss tt"},
    {"u", "yyyy-MM-dd HH:mm:ss'Z'"},
    {"yY", "MMMM yyyy"},
};

TimeTokens timestamp_tokens(Str pattern) {
    TimeTokens tokens = {.rest = pattern, .letters = "dfFghHKmMstyz"};
    if (pattern.len > 1) return tokens;
    char letter = pattern.len ? pattern.ptr[0] : 'G';
    for (size_t i = 0; letter && i < COUNT_OF(standard_formats); i++) {
        if (!strchr(standard_formats[i].letters, letter)) continue;
        tokens.rest = str_from(standard_formats[i].custom);
        return tokens;
    }
    return (TimeTokens){.invalid = true};
}
