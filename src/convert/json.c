#include "convert/json.h"

#include <ctype.h>

#include "convert/parse.h"
#include "convert/unicode.h"

enum { UNIT_DIGITS = 4 };

static const char escape_letters[] = "\"\\/bfnrt", escaped_bytes[] = "\"\\/\b\f\n\r\t";

static inline size_t bytes_left(const JsonScanner *s) { return (size_t)(s->end - s->at); }
static inline int next_byte(const JsonScanner *s) { return s->at < s->end ? (uint8_t)*s->at : 0; }

SPECIALIZED bool take_word(JsonScanner *s, Str word) {
    TRY(bytes_left(s) >= word.len && !memcmp(s->at, word.ptr, word.len));
    s->at += word.len;
    return true;
}

// One that is never closed runs to the end.
static bool take_comment(JsonScanner *s) {
    Str closer = take_word(s, STR("//"))   ? STR("\n")
                 : take_word(s, STR("/*")) ? STR("*/")
                                           : STR("");
    TRY(closer.len);
    const char *found = memmem(s->at, bytes_left(s), closer.ptr, closer.len);
    s->at = found ? found + closer.len : s->end;
    return true;
}

int json_pass_space(JsonScanner *s) {
    do {
        const char *at = s->at;
        while (at < s->end && is_blank_byte(*at)) at++;
        s->at = at;
    } while (next_byte(s) == '/' && s->lenient && take_comment(s));
    return next_byte(s);
}

SPECIALIZED bool take_digits(JsonScanner *s) {
    const char *start = s->at, *at = start;
#ifdef __SSE2__
    typedef uint8_t Bytes __attribute__((vector_size(16)));
    Bytes bytes;
    if (bytes_left(s) >= sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        size_t count = __builtin_ctz(~(unsigned)_mm_movemask_epi8((__m128i)(bytes - '0' <= 9)));
        s->at = at += count;
        if (LIKELY(count < sizeof bytes)) return count;
    }
#endif
    while (at < s->end && is_digit_byte(*at)) at++;
    s->at = at;
    return at > start;
}

SPECIALIZED bool take_number(JsonScanner *s) {
    s->at += next_byte(s) == '-';
    const char *first = s->at;
    if (!take_digits(s))
        return s->lenient && (take_word(s, STR("Infinity")) || take_word(s, STR("NaN")));
    if (UNLIKELY((*first == '0') & (s->at > first + 1))) {
        s->at = first + 1;
        return true;
    }
    if (take_word(s, STR("."))) TRY(take_digits(s));
    if ((next_byte(s) | ' ') != 'e') return true;
    s->at++;
    s->at += next_byte(s) == '+' || next_byte(s) == '-';
    return take_digits(s);
}

// What follows a backslash, as a UTF-16 unit.
static bool take_escape(JsonScanner *s, int32_t *unit) {
    if (take_word(s, STR("u"))) {
        char bytes[2];
        size_t size;
        TRY(bytes_left(s) >= UNIT_DIGITS && !parse_hex((Str){s->at, UNIT_DIGITS}, bytes, &size) &&
            size == sizeof bytes);
        *unit = (uint8_t)bytes[0] << 8 | (uint8_t)bytes[1];
        s->at += UNIT_DIGITS;
        return true;
    }
    size_t i = 0;
    while (escape_letters[i] && escape_letters[i] != next_byte(s)) i++;
    TRY(escape_letters[i] || (s->lenient && next_byte(s) == '\''));
    *unit = escape_letters[i] ? (uint8_t)escaped_bytes[i] : '\'';
    s->at++;
    return true;
}

bool json_take_any_string(JsonScanner *s, JsonValue *out) {
    *out = (JsonValue){JSON_KIND_STRING, .text.ptr = s->at};
    char quote = *s->at++;
    for (int32_t unit; (s->at = json_find_special(s->at, s->end, quote)) < s->end;) {
        char special = *s->at;
        TRY(special >= ' ' || s->lenient);
        s->at++;
        out->text.len = (size_t)(s->at - out->text.ptr);
        if (special == quote) return true;
        if (special != '\\') continue;
        out->escaped = true;
        TRY(take_escape(s, &unit));
    }
    return false;
}

bool json_take_odd_key(JsonScanner *s, JsonValue *out) {
    TRY(s->lenient);
    if (next_byte(s) == '\'') return json_take_any_string(s, out);
    *out = (JsonValue){.text.ptr = s->at};
    for (int byte; isalnum(byte = next_byte(s)) || byte == '_' || byte == '$' || byte >= 0x80;)
        s->at++;
    out->text.len = (size_t)(s->at - out->text.ptr);
    return out->text.len;
}

SPECIALIZED bool take_container(JsonScanner *s, int depth, char closer) {
    s->too_deep = depth >= JSON_MOST_NESTING;
    TRY(!s->too_deep);
    s->at++;
    JsonLevel level = {closer, 0};
    JsonValue key, value;
    JsonArrival arrival;
    while ((arrival = json_to_member(s, &level, &key)) == JSON_AT_VALUE)
        TRY(json_take_value(s, depth + 1, &value));
    return arrival == JSON_AT_END;
}

// Kept apart, so that a number does not pay for their registers.
__attribute__((noinline)) static bool take_object(JsonScanner *s, int depth) {
    return JSON_ON_COPY(s, take_container(&copy, depth, '}'));
}
__attribute__((noinline)) static bool take_array(JsonScanner *s, int depth) {
    return JSON_ON_COPY(s, take_container(&copy, depth, ']'));
}

bool json_take_other(JsonScanner *s, int depth, JsonValue *out) {
    const char *start = s->at;
    int first = next_byte(s);
    JsonKind kind;
    if (first == '\'') return s->lenient && json_take_any_string(s, out);
    if (first <= 'Z') {
        kind = JSON_KIND_NUMBER;
        TRY(JSON_ON_COPY(s, take_number(&copy)));
    } else if (first == '{' || first == '[') {
        kind = first == '{' ? JSON_KIND_OBJECT : JSON_KIND_ARRAY;
        TRY(first == '{' ? take_object(s, depth) : take_array(s, depth));
    } else if (take_word(s, STR("true")) || take_word(s, STR("false"))) {
        kind = JSON_KIND_BOOL;
    } else {
        kind = JSON_KIND_NULL;
        TRY(take_word(s, STR("null")) || (s->lenient && take_word(s, STR("undefined"))));
    }
    *out = (JsonValue){kind, .text = {start, (size_t)(s->at - start)}};
    return true;
}

JsonMembers json_members(Str container) {
    JsonMembers members = {.scanner = json_scanner(container, true)};
    json_enter(&members.scanner, &members.level);
    return members;
}

bool json_next(JsonMembers *m, JsonValue *key, JsonValue *value) {
    *key = (JsonValue){0};
    return m->level.closer && json_to_member(&m->scanner, &m->level, key) == JSON_AT_VALUE &&
           json_take_value(&m->scanner, 0, value);
}

Str json_unquote(Builder *buffer, JsonValue value) {
    if (!value.escaped) return json_bare(value);
    JsonScanner s = json_scanner(json_bare(value), true);
    for (buffer->len = 0; s.at < s.end;) {
        const char *stop = memchr(s.at, '\\', bytes_left(&s)) ?: s.end;
        builder_add(buffer, (Str){s.at, (size_t)(stop - s.at)});
        s.at = stop;
        int32_t point, low;
        if (!take_word(&s, STR("\\")) || !take_escape(&s, &point)) break;
        JsonScanner ahead = s;
        if (take_word(&ahead, STR("\\")) && take_escape(&ahead, &low) && utf16_join(&point, low))
            s = ahead;
        builder_point(buffer, point);
    }
    return builder_str(buffer);
}

static bool needs_escape(int32_t point, JsonEscapes escapes) {
    if (point < ' ' || point == '"' || point == '\\') return true;
    if (escapes == JSON_AS_SQL_SERVER) return point == '/';
    return point == 0x85 || point == 0x2028 || point == 0x2029;
}

void json_escape(Builder *out, Str text, JsonEscapes escapes) {
    if (!text.len) return;
    const char *plain = text.ptr;
    // Other escapes than of quotes, backslashes and control characters are rare.
    bool is_usual =
        escapes == JSON_AS_SQL_SERVER ? !memchr(text.ptr, '/', text.len) : text_is_ascii(text);
    for (const char *end = text.ptr + text.len; text.len;) {
        const char *place = is_usual ? json_find_special(text.ptr, end, '"') : text.ptr;
        text = (Str){place, (size_t)(end - place)};
        if (!text.len) break;
        int32_t point = utf8_take(&text);
        if (LIKELY(!needs_escape(point, escapes))) continue;
        builder_add(out, (Str){plain, (size_t)(place - plain)});
        plain = text.ptr;
        const char *special = memchr(escaped_bytes, *place, strlen(escaped_bytes));
        if (special) {
            builder_add(out, (Str){(char[]){'\\', escape_letters[special - escaped_bytes]}, 2});
        } else {
            builder_format(out, "\\u%04x", (unsigned)point);
        }
    }
    builder_add(out, (Str){plain, (size_t)(text.ptr - plain)});
}

void json_quote(Builder *out, Str text, JsonEscapes escapes) {
    builder_char(out, '"');
    json_escape(out, text, escapes);
    builder_char(out, '"');
}
