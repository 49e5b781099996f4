#include "delta/json_tree.h"

#include "convert/parse.h"

static void release(void *json) { json_decref(json); }

json_t *json_owned(Arena *arena, json_t *json) {
    if (json) arena_defer(arena, release, json);
    return json;
}

json_t *json_parse(Arena *arena, Str text) {
    return json_owned(arena, json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL));
}

static bool stays_bare(Str word, Quoting quoting) {
    Int128 number;
    if (str_is(word, "null")) return true;
    return quoting == QUOTE_UNUSUAL && (str_is(word, "true") || str_is(word, "false") ||
                                        parse_integer(word, TYPE(INT64), &number) == PARSE_OK);
}

json_t *json_parse_quoting(Arena *arena, Str text, Quoting quoting) {
    Builder out = {.arena = arena};
    for (size_t start = 0, end; start < text.len; start = end) {
        end = start + 1;
        bool quote = false;
        if (text.ptr[start] == '"') {
            while (end < text.len && text.ptr[end] != '"') end += text.ptr[end] == '\\' ? 2 : 1;
            end = MIN(end + 1, text.len);
        } else if (!strchr("{}[]:, \t\r\n", text.ptr[start])) {
            while (end < text.len && !strchr("}], \t\r\n", text.ptr[end])) end++;
            quote = !stays_bare(str_slice(text, start, end), quoting);
        }
        if (quote) builder_char(&out, '"');
        builder_add(&out, str_slice(text, start, end));
        if (quote) builder_char(&out, '"');
    }
    return json_parse(arena, builder_str(&out));
}

static int append_text(const char *text, size_t size, void *builder) {
    builder_add(builder, (Str){text, size});
    return 0;
}

Str json_to_text(Arena *arena, const json_t *json) {
    Builder text = {.arena = arena};
    json_dump_callback(json, append_text, &text, JSON_COMPACT | JSON_ENCODE_ANY);
    return builder_str(&text);
}

json_t *json_of_str(Str text) { return json_stringn(text.len ? text.ptr : "", text.len); }

Str json_as_str(const json_t *json) {
    return json_is_string(json) ? (Str){json_string_value(json), json_string_length(json)}
                                : STR("");
}

Str json_get_str(const json_t *object, const char *key) {
    return json_as_str(json_object_get(object, key));
}

json_int_t json_get_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

json_t *json_find(const json_t *object, Str key) {
    return json_object_getn(object, key.len ? key.ptr : "", key.len);
}

void json_put(json_t *object, Str key, json_t *value) {
    json_object_setn_new_nocheck(object, key.len ? key.ptr : "", key.len, value);
}

void json_remove(json_t *object, Str key) {
    json_object_deln(object, key.len ? key.ptr : "", key.len);
}

bool json_same(const json_t *a, const json_t *b) { return a == b || json_equal(a, b); }
