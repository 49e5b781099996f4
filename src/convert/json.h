// The one JSON scanner. It reads text in place, checks all that it passes, builds nothing, and
// reads no byte outside the text. A failure leaves the scanner at the mistake.
#pragma once

#include "base/str.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { JSON_MOST_NESTING = 128 };

// OPENJSON's numbers for them.
typedef enum {
    JSON_KIND_NULL,
    JSON_KIND_STRING,
    JSON_KIND_NUMBER,
    JSON_KIND_BOOL,
    JSON_KIND_ARRAY,
    JSON_KIND_OBJECT,
} JsonKind;

typedef struct {
    JsonKind kind;
    bool escaped;  // A string with a backslash.
    Str text;      // As spelled, with a string's quotes. Empty if there is no such value.
} JsonValue;

static inline bool json_is_container(JsonValue v) { return v.kind >= JSON_KIND_ARRAY; }

typedef struct {
    const char *at, *end;
    // Takes what Newtonsoft's reader does: comments, single quotes, bare keys, trailing commas,
    // control characters in strings, NaN, Infinity and undefined.
    bool lenient;
    bool too_deep;  // Why it failed.
} JsonScanner;

static inline JsonScanner json_scanner(Str text, bool lenient) {
    return (JsonScanner){text.ptr, text.ptr + text.len, .lenient = lenient};
}

// The rare halves of the inline functions below.
int json_pass_space(JsonScanner *s);
MUST_USE bool json_take_any_string(JsonScanner *s, JsonValue *out);
MUST_USE bool json_take_odd_key(JsonScanner *s, JsonValue *out);
MUST_USE bool json_take_other(JsonScanner *s, int depth, JsonValue *out);

// Runs `call` on `copy`, and moves the scanner as that moved. Only a scanner whose address goes to
// no other function stays in registers, so this stands around a loop, and around the rare halves in
// it.
#define JSON_ON_COPY(s, call)                                                \
    ({                                                                       \
        JsonScanner copy = {(s)->at, (s)->end, (s)->lenient, (s)->too_deep}; \
        __auto_type result = call;                                           \
        (s)->at = copy.at;                                                   \
        (s)->too_deep = copy.too_deep;                                       \
        result;                                                              \
    })

// Passes white space and comments, and gives the next byte, or 0 at the end.
SPECIALIZED int json_peek(JsonScanner *s) {
    if (LIKELY(s->at<s->end && * s->at> ' ' && *s->at != '/')) return *s->at;
    if (s->end - s->at > 1 && s->at[0] == ' ' && s->at[1] > ' ' && s->at[1] != '/') return *++s->at;
    return JSON_ON_COPY(s, json_pass_space(&copy));
}

SPECIALIZED bool json_take_mark(JsonScanner *s, char mark) {
    TRY(json_peek(s) == mark);
    s->at++;
    return true;
}

// The first quote, backslash or control character from `at` on, or `end`.
SPECIALIZED const char *json_find_special(const char *at, const char *end, char quote) {
#ifdef __SSE2__
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    for (Bytes bytes; (size_t)(end - at) >= sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        int found = _mm_movemask_epi8(
            (__m128i)((bytes == (uint8_t)quote) | (bytes == '\\') | (bytes < ' ')));
        if (found) return at + __builtin_ctz((unsigned)found);
    }
#endif
    while (at < end && *at != quote && *at != '\\' && (uint8_t)*at >= ' ') at++;
    return at;
}

// From its opening double quote.
SPECIALIZED bool json_take_string(JsonScanner *s, JsonValue *out) {
    const char *start = s->at, *stop = json_find_special(start + 1, s->end, '"');
    if (UNLIKELY(stop == s->end || *stop != '"'))
        return JSON_ON_COPY(s, json_take_any_string(&copy, out));
    s->at = stop + 1;
    *out = (JsonValue){JSON_KIND_STRING, .text = {start, (size_t)(stop + 1 - start)}};
    return true;
}

// The size of a short number with no sign or exponent, or of true or false. Otherwise 0.
SPECIALIZED size_t json_plain_size(const char *at, const char *end, JsonKind *kind) {
#ifdef __SSE2__
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    Bytes bytes;
    if (UNLIKELY((size_t)(end - at) <= sizeof bytes)) return 0;
    if (*at > '9') {
        *kind = JSON_KIND_BOOL;
        return 4 * !memcmp(at, "true", 4) + 5 * ((*at == 'f') & !memcmp(at + 1, "alse", 4));
    }
    *kind = JSON_KIND_NUMBER;
    memcpy(&bytes, at, sizeof bytes);
    unsigned digits = (unsigned)_mm_movemask_epi8((__m128i)(bytes - '0' <= 9));
    unsigned point = (unsigned)_mm_movemask_epi8((__m128i)(bytes == '.')) & (digits + 1) & ~digits;
    size_t size = (size_t)__builtin_ctz(~(digits | point));
    bool is_plain = digits & (size < sizeof bytes) & ((at[size] | ' ') != 'e') &
                    ((*at != '0') | !(digits & 2)) & !(point << 1 & ~digits);
    if (LIKELY(is_plain)) return size;
#else
    (void)at, (void)end, (void)kind;
#endif
    return 0;
}

// `depth` containers are open around it.
SPECIALIZED bool json_take_value(JsonScanner *s, int depth, JsonValue *out) {
    int first = json_peek(s);
    if (first == '"') return json_take_string(s, out);
    JsonKind kind = JSON_KIND_NULL;
    size_t size = (first | ' ') == '{' ? 0 : json_plain_size(s->at, s->end, &kind);
    if (!size) return JSON_ON_COPY(s, json_take_other(&copy, depth, out));
    *out = (JsonValue){kind, .text = {s->at, size}};
    s->at += size;
    return true;
}

// How far the reading of one container has come.
typedef struct {
    char closer;
    size_t count;  // Of its members so far.
} JsonLevel;

// False, having passed only space, if no container starts here.
SPECIALIZED bool json_enter(JsonScanner *s, JsonLevel *out) {
    *out = (JsonLevel){.closer = json_take_mark(s, '{') ? '}' : json_take_mark(s, '[') ? ']' : 0};
    return out->closer;
}

typedef enum { JSON_AT_VALUE, JSON_AT_END, JSON_AT_MISTAKE } JsonArrival;

// Moves to the next member's value, or past the container's end. In an array `key` is not set.
SPECIALIZED JsonArrival json_to_member(JsonScanner *s, JsonLevel *level, JsonValue *key) {
    bool after_comma = level->count && json_take_mark(s, ',');
    int next = json_peek(s);
    if (next == level->closer && (!after_comma || s->lenient)) {
        s->at++;
        return JSON_AT_END;
    }
    if (level->count++ && !after_comma) return JSON_AT_MISTAKE;
    if (level->closer == ']') return JSON_AT_VALUE;
    bool has_key = LIKELY(next == '"') ? json_take_string(s, key)
                                       : JSON_ON_COPY(s, json_take_odd_key(&copy, key));
    return has_key && json_take_mark(s, ':') ? JSON_AT_VALUE : JSON_AT_MISTAKE;
}

// The members of a value that has been checked, in order. A scalar has none.
typedef struct {
    JsonScanner scanner;
    JsonLevel level;
} JsonMembers;
JsonMembers json_members(Str container);
// False after the last. In an array the key is empty.
bool json_next(JsonMembers *members, JsonValue *key, JsonValue *value);

// A string as spelled between its quotes, or any other value's spelling.
static inline Str json_bare(JsonValue value) {
    bool quoted = value.kind == JSON_KIND_STRING && value.text.len;
    return quoted ? str_slice(value.text, 1, value.text.len - 1) : value.text;
}
// The same without escapes. It may replace what `buffer` had.
Str json_unquote(Builder *buffer, JsonValue value);

// SQL Server also escapes '/', and Newtonsoft the line ends of Unicode.
typedef enum { JSON_AS_SQL_SERVER, JSON_AS_NEWTONSOFT } JsonEscapes;
// Appends the text as it would stand between a string's quotes.
void json_escape(Builder *out, Str text, JsonEscapes escapes);
void json_quote(Builder *out, Str text, JsonEscapes escapes);
