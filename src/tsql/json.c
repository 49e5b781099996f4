#include "tsql/json.h"

#include <ctype.h>

#include "convert/parse.h"
#include "convert/unicode.h"

enum { MOST_NESTING = 128, UNIT_DIGITS = 4 };

static const char escape_letters[] = "\"\\/bfnrt", escaped_bytes[] = "\"\\/\b\f\n\r\t";

static inline int next_byte(const Str *rest) { return rest->len ? (uint8_t)rest->ptr[0] : 0; }
static inline void skip(Str *rest, size_t size) { *rest = str_slice(*rest, size, rest->len); }

static inline bool take_byte(Str *rest, char byte) {
    TRY(next_byte(rest) == byte);
    skip(rest, 1);
    return true;
}

static bool take_word(Str *rest, Str word) {
    TRY(str_starts_with(*rest, word));
    skip(rest, word.len);
    return true;
}

static void skip_space(Str *rest) {
    while (rest->len && is_blank_byte(rest->ptr[0])) skip(rest, 1);
}

static bool take_mark(Str *rest, char mark) {
    skip_space(rest);
    return take_byte(rest, mark);
}

static bool take_digits(Str *rest) {
    size_t before = rest->len;
    while (isdigit(next_byte(rest))) skip(rest, 1);
    return rest->len < before;
}

static bool take_number(Str *rest) {
    take_byte(rest, '-');
    TRY(take_byte(rest, '0') || take_digits(rest));
    if (take_byte(rest, '.')) TRY(take_digits(rest));
    if (!take_byte(rest, 'e') && !take_byte(rest, 'E')) return true;
    if (!take_byte(rest, '+')) take_byte(rest, '-');
    return take_digits(rest);
}

// What follows a backslash, as a UTF-16 unit.
static bool take_escape(Str *rest, int32_t *unit) {
    if (take_byte(rest, 'u')) {
        char bytes[2];
        size_t size;
        TRY(rest->len >= UNIT_DIGITS && !parse_hex((Str){rest->ptr, UNIT_DIGITS}, bytes, &size) &&
            size == sizeof bytes);
        *unit = (uint8_t)bytes[0] << 8 | (uint8_t)bytes[1];
        skip(rest, UNIT_DIGITS);
        return true;
    }
    const char *letter = memchr(escape_letters, next_byte(rest), strlen(escape_letters));
    TRY(letter);
    *unit = (uint8_t)escaped_bytes[letter - escape_letters];
    skip(rest, 1);
    return true;
}

static bool take_string(Str *rest) {
    TRY(take_byte(rest, '"'));
    for (int32_t unit; !take_byte(rest, '"');) {
        int byte = next_byte(rest);
        TRY(byte >= ' ');
        skip(rest, 1);
        if (byte == '\\') TRY(take_escape(rest, &unit));
    }
    return true;
}

static bool open_container(Str rest, JsonMembers *out) {
    *out = (JsonMembers){.rest = rest};
    out->closer = take_mark(&out->rest, '{') ? '}' : take_byte(&out->rest, '[') ? ']' : 0;
    return out->closer;
}

typedef enum { AT_VALUE, AT_END, AT_MISTAKE } Arrival;

// Moves to the next member's value, or past the container's end.
static Arrival to_member(JsonMembers *m, JsonValue *key) {
    *key = (JsonValue){.kind = JSON_KIND_STRING};
    if (take_mark(&m->rest, m->closer)) return AT_END;
    if (m->count++ && !take_byte(&m->rest, ',')) return AT_MISTAKE;
    if (m->closer == ']') return AT_VALUE;
    skip_space(&m->rest);
    key->text = m->rest;
    if (!take_string(&m->rest)) return AT_MISTAKE;
    key->text.len -= m->rest.len;
    return take_mark(&m->rest, ':') ? AT_VALUE : AT_MISTAKE;
}

static bool take_value(Str *rest, int depth, JsonValue *out);

static bool take_container(Str *rest, int depth) {
    JsonMembers members;
    JsonValue key, value;
    TRY(depth < MOST_NESTING && open_container(*rest, &members));
    Arrival arrival = to_member(&members, &key);
    while (arrival == AT_VALUE && take_value(&members.rest, depth + 1, &value)) {
        arrival = to_member(&members, &key);
    }
    *rest = members.rest;
    return arrival == AT_END;
}

static JsonKind kind_of(int first) {
    switch (first) {
    case '{': return JSON_KIND_OBJECT;
    case '[': return JSON_KIND_ARRAY;
    case '"': return JSON_KIND_STRING;
    case 't':
    case 'f': return JSON_KIND_BOOL;
    case 'n': return JSON_KIND_NULL;
    default: return JSON_KIND_NUMBER;
    }
}

// A failure leaves `rest` at the mistake.
static bool take_value(Str *rest, int depth, JsonValue *out) {
    skip_space(rest);
    *out = (JsonValue){kind_of(next_byte(rest)), *rest};
    switch (out->kind) {
    case JSON_KIND_NULL: TRY(take_word(rest, STR("null"))); break;
    case JSON_KIND_BOOL: TRY(take_word(rest, STR("true")) || take_word(rest, STR("false"))); break;
    case JSON_KIND_STRING: TRY(take_string(rest)); break;
    case JSON_KIND_NUMBER: TRY(take_number(rest)); break;
    default: TRY(take_container(rest, depth));
    }
    out->text.len -= rest->len;
    return true;
}

bool json_is_document(Str text) { return take_container(&text, 0) && !trim_blanks(text).len; }

JsonMembers json_members(Str container) {
    JsonMembers members;
    open_container(container, &members);
    return members;
}

bool json_next(JsonMembers *members, JsonValue *key, JsonValue *value) {
    return to_member(members, key) == AT_VALUE && take_value(&members->rest, 0, value);
}

Str json_unquote(Builder *buffer, JsonValue value) {
    if (value.kind != JSON_KIND_STRING || !value.text.len) return value.text;
    Str rest = str_slice(value.text, 1, value.text.len - 1);
    if (!memchr(rest.ptr, '\\', rest.len)) return rest;
    for (buffer->len = 0; rest.len;) {
        int32_t point = utf8_take(&rest), low;
        if (point == '\\' && take_escape(&rest, &point)) {
            Str ahead = rest;
            bool pairs =
                take_byte(&ahead, '\\') && take_escape(&ahead, &low) && utf16_join(&point, low);
            if (pairs) rest = ahead;
        }
        builder_point(buffer, point);
    }
    return builder_str(buffer);
}

void json_escape(Builder *out, Str text) {
    for (size_t i = 0; i < text.len; i++) {
        const char *special = memchr(escaped_bytes, text.ptr[i], strlen(escaped_bytes));
        if (special) {
            builder_add(out, (Str){(char[]){'\\', escape_letters[special - escaped_bytes]}, 2});
        } else if ((uint8_t)text.ptr[i] < ' ') {
            builder_format(out, "\\u%04x", text.ptr[i]);
        } else {
            builder_char(out, text.ptr[i]);
        }
    }
}

static bool is_key_byte(int byte) { return isalnum(byte) || byte == '_' || byte >= 0x80; }

static bool take_step(Arena *arena, Str *rest, JsonStep *out) {
    if (take_byte(rest, '[')) {
        skip_space(rest);
        Str digits = *rest;
        Int128 index;
        TRY(take_digits(rest));
        TRY(!parse_integer((Str){digits.ptr, digits.len - rest->len}, TYPE(INT32), &index));
        out->index = (size_t)index;
        return take_mark(rest, ']');
    }
    TRY(take_byte(rest, '.'));
    JsonValue key = {JSON_KIND_NULL, *rest};
    if (next_byte(rest) == '"') {
        TRY(take_value(rest, 0, &key));
    } else {
        while (is_key_byte(next_byte(rest))) skip(rest, 1);
        key.text.len -= rest->len;
    }
    out->key = json_unquote(&(Builder){.arena = arena}, key);
    return key.text.len;
}

bool json_parse_path(Arena *arena, Str text, JsonPath *out, Diag *diag) {
    Str rest = trim_blanks(text);
    *out = (JsonPath){.text = text, .append = take_word(&rest, STR("append"))};
    skip_space(&rest);
    if (!take_word(&rest, STR("lax"))) out->strict = take_word(&rest, STR("strict"));
    bool ok = take_mark(&rest, '$');
    while (ok && rest.len) ok = take_step(arena, &rest, PUSH(arena, &out->steps));
    if (ok) return true;
    diag_set(diag, E_BAD_JSON_PATH, NOWHERE, "cannot read the JSON path %s", diag_show(text).text);
    diag_hint(diag, "Write it as in $.order.lines[0].\"unit price\".");
    return false;
}

// Moves from the start of a value to that of one of its members.
static Arrival descend(Builder *buffer, Str *rest, JsonStep step) {
    JsonMembers members;
    if (!open_container(*rest, &members) || members.closer != (step.key.ptr ? '}' : ']'))
        return AT_END;
    JsonValue key, value;
    Arrival arrival;
    while ((arrival = to_member(&members, &key)) == AT_VALUE) {
        if (step.key.ptr ? str_equal(json_unquote(buffer, key), step.key)
                         : members.count > step.index)
            break;
        if (take_value(&members.rest, 1, &value)) continue;
        arrival = AT_MISTAKE;
        break;
    }
    *rest = members.rest;
    return arrival;
}

bool json_not_found(const JsonPath *path, const char *wanted, Diag *diag) {
    return FAIL(diag, E_JSON_PATH_NOT_FOUND, NOWHERE, "cannot find %s at the JSON path %s", wanted,
                diag_show(path->text).text);
}

bool json_locate(Builder *buffer, Str text, const JsonPath *path, JsonValue *out, Diag *diag) {
    Str rest = text;
    skip_space(&rest);
    Arrival arrival = kind_of(next_byte(&rest)) >= JSON_KIND_ARRAY ? AT_VALUE : AT_MISTAKE;
    EACH (step, path->steps) {
        if (arrival == AT_VALUE) arrival = descend(buffer, &rest, *step);
    }
    if (arrival == AT_VALUE && take_value(&rest, 0, out)) return true;
    *out = (JsonValue){0};
    if (arrival == AT_END) return !path->strict || json_not_found(path, "a property", diag);
    diag_set(diag, E_BAD_JSON, NOWHERE,
             "cannot read %s as JSON: there is a mistake at position %zu", diag_show(text).text,
             utf16_length(str_slice(text, 0, text.len - rest.len)));
    diag_hint(diag, "ISJSON tells which values are JSON.");
    return false;
}
