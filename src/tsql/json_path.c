#include "tsql/json_path.h"

#include <ctype.h>

#include "convert/parse.h"
#include "convert/unicode.h"

static bool at_container(JsonScanner *s) { return json_peek(s) == '{' || json_peek(s) == '['; }

bool json_is_document(Str text) {
    JsonScanner s = json_scanner(text, false);
    JsonValue value;
    return at_container(&s) && json_take_value(&s, 0, &value) && !json_peek(&s) && s.at == s.end;
}

static bool take_word(JsonScanner *s, Str word) {
    json_peek(s);
    TRY(str_starts_with((Str){s->at, (size_t)(s->end - s->at)}, word));
    s->at += word.len;
    return true;
}

static int is_key_byte(int byte) { return isalnum(byte) || byte == '_' || byte >= 0x80; }

static Str take_while(JsonScanner *s, int (*test)(int)) {
    const char *start = s->at;
    while (s->at < s->end && test((uint8_t)*s->at)) s->at++;
    return (Str){start, (size_t)(s->at - start)};
}

static bool take_step(Arena *arena, JsonScanner *s, JsonStep *out) {
    char mark = *s->at++;
    if (mark == '[') {
        Int128 index;
        json_peek(s);
        TRY(!parse_integer(take_while(s, isdigit), TYPE(INT32), &index));
        out->index = (size_t)index;
        return json_take_mark(s, ']');
    }
    TRY(mark == '.' && s->at < s->end);
    JsonValue key = {.text = take_while(s, is_key_byte)};
    if (!key.text.len) TRY(*s->at == '"' && json_take_string(s, &key));
    out->key = json_unquote(&(Builder){.arena = arena}, key);
    return true;
}

bool json_parse_path(Arena *arena, Str text, JsonPath *out, Diag *diag) {
    JsonScanner s = json_scanner(trim_blanks(text), false);
    *out = (JsonPath){.text = text, .append = take_word(&s, STR("append"))};
    if (!take_word(&s, STR("lax"))) out->strict = take_word(&s, STR("strict"));
    bool ok = json_take_mark(&s, '$');
    while (ok && s.at < s.end) ok = take_step(arena, &s, PUSH(arena, &out->steps));
    if (ok) return true;
    diag_set(diag, E_BAD_JSON_PATH, NOWHERE, "cannot read the JSON path %s", diag_show(text).text);
    diag_hint(diag, "Write it as in $.order.lines[0].\"unit price\".");
    return false;
}

// Moves from the start of a value to that of one of its members.
static JsonArrival descend(Builder *buffer, JsonScanner *s, JsonStep step) {
    JsonLevel level;
    if (!json_enter(s, &level) || level.closer != (step.key.ptr ? '}' : ']')) return JSON_AT_END;
    JsonValue key = {0}, value;
    JsonArrival arrival;
    while ((arrival = json_to_member(s, &level, &key)) == JSON_AT_VALUE) {
        if (step.key.ptr ? str_equal(json_unquote(buffer, key), step.key)
                         : level.count > step.index)
            break;
        if (!json_take_value(s, 1, &value)) return JSON_AT_MISTAKE;
    }
    return arrival;
}

bool json_not_found(const JsonPath *path, const char *wanted, Diag *diag) {
    return FAIL(diag, E_JSON_PATH_NOT_FOUND, NOWHERE, "cannot find %s at the JSON path %s", wanted,
                diag_show(path->text).text);
}

bool json_locate(Builder *buffer, Str text, const JsonPath *path, JsonValue *out, Diag *diag) {
    JsonScanner s = json_scanner(text, false);
    JsonArrival arrival = at_container(&s) ? JSON_AT_VALUE : JSON_AT_MISTAKE;
    EACH (step, path->steps) {
        if (arrival == JSON_AT_VALUE) arrival = descend(buffer, &s, *step);
    }
    if (arrival == JSON_AT_VALUE && json_take_value(&s, 0, out)) return true;
    *out = (JsonValue){0};
    if (arrival == JSON_AT_END) return !path->strict || json_not_found(path, "a property", diag);
    diag_set(diag, E_BAD_JSON, NOWHERE,
             "cannot read %s as JSON: there is a mistake at position %zu", diag_show(text).text,
             utf16_length(str_slice(text, 0, (size_t)(s.at - text.ptr))));
    diag_hint(diag, "ISJSON tells which values are JSON.");
    return false;
}
