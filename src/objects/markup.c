#include "objects/markup.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "convert/html.h"
#include "convert/json.h"
#include "convert/parse.h"
#include "objects/wording.h"

// Takes all up to the end of the next tag that starts with `opening` and then `name` off `rest`.
static bool take_tag(Str *rest, const char *opening, const char *name, Str *tag) {
    while (rest->len) {
        text_cut(rest, '<');
        Str after = *rest;
        if (!text_take(&after, opening) || !text_take(&after, name) || !after.len) continue;
        if (after.ptr[0] != '>' && after.ptr[0] != '/' && !is_blank_byte(after.ptr[0])) continue;
        *tag = text_cut(rest, '>');
        return true;
    }
    return false;
}

bool markup_next(Str *rest, const char *name, Str *content) {
    Str tag;
    TRY(take_tag(rest, "", name, &tag));
    *content = (Str){rest->ptr, 0};
    if (str_ends_with(tag, STR("/"))) return true;
    TRY(take_tag(rest, "/", name, &tag));
    content->len = (size_t)(tag.ptr - 1 - content->ptr);
    return true;
}

static int32_t entity_point(Arena *arena, Str name) {
    if (!str_take_byte(&name, '#')) return html_entity(name);
    int base = str_take_byte(&name, 'x') ? 16 : 10;
    return (int32_t)strtol(str_to_c(arena, name), NULL, base);
}

Str markup_text(Arena *arena, Str document, const char *name) {
    Builder text = {.arena = arena};
    Str rest;
    if (!markup_next(&document, name, &rest)) return STR("");
    if (!memchr(rest.ptr, '&', rest.len)) return str_copy(arena, rest);
    for (builder_add(&text, text_cut(&rest, '&')); rest.len;
         builder_add(&text, text_cut(&rest, '&'))) {
        int32_t point = entity_point(arena, text_cut(&rest, ';'));
        text.len += (size_t)utf8proc_encode_char(point, (uint8_t *)builder_reserve(&text, 4));
    }
    return builder_str(&text);
}

void markup_add(Builder *out, const char *name, Str text) {
    builder_format(out, "<%s>", name);
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] && strchr("<>&\"'\t\r\n", text.ptr[i])) {
            builder_format(out, "&#%d;", text.ptr[i]);
        } else {
            builder_char(out, text.ptr[i]);
        }
    }
    builder_format(out, "</%s>", name);
}

Str member_text(Arena *arena, Str json, const char *name) {
    JsonScanner scanner = json_scanner(json, false);
    JsonValue whole, key, value;
    if (!json_take_value(&scanner, 0, &whole) || whole.kind != JSON_KIND_OBJECT) return STR("");
    for (JsonMembers members = json_members(whole.text); json_next(&members, &key, &value);) {
        if (str_is(json_bare(key), name) && value.kind != JSON_KIND_NULL)
            return json_unquote(&(Builder){.arena = arena}, value);
    }
    return STR("");
}
