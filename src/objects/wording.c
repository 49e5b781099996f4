#include "objects/wording.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <utf8proc.h>

#include "convert/html.h"
#include "convert/json.h"
#include "convert/parse.h"

Str text_cut(Str *rest, char mark) {
    const char *found = rest->len ? memchr(rest->ptr, mark, rest->len) : NULL;
    Str before = {rest->ptr, found ? (size_t)(found - rest->ptr) : rest->len};
    *rest = found ? str_slice(*rest, before.len + 1, rest->len) : STR("");
    return before;
}

bool text_take(Str *rest, const char *start) {
    TRY(str_starts_with(*rest, str_from(start)));
    *rest = str_slice(*rest, strlen(start), rest->len);
    return true;
}

bool text_is_made_of(Str text, const char *marks) {
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = text.ptr[i];
        TRY(c && c < 0x80 && (isalnum(c) || strchr(marks, c)));
    }
    return true;
}

uint64_t text_number(Str text) {
    uint64_t number = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!is_digit_byte(text.ptr[i]) || i >= 18) return 0;
        number = number * 10 + (uint64_t)(text.ptr[i] - '0');
    }
    return number;
}

Str text_of_variable(const char *name) { return trim_blanks(str_from(getenv(name) ?: "")); }

bool text_of_file(Arena *arena, Str path, Str *out) {
    enum { STEP_BYTES = 4096, MOST_BYTES = 16 << 20 };
    FILE *file = fopen(str_to_c(arena, path), "re");
    TRY(file);
    Builder text = {.arena = arena};
    while (!feof(file) && !ferror(file) && text.len < MOST_BYTES)
        text.len += fread(builder_reserve(&text, STEP_BYTES), 1, STEP_BYTES, file);
    bool ok = !ferror(file);
    fclose(file);
    *out = trim_blanks(builder_str(&text));
    return ok;
}

Str text_of_time(Arena *arena, int64_t seconds, const char *format) {
    struct tm t;
    char text[64];
    gmtime_r(&(time_t){seconds}, &t);
    if (format) return str_copy(arena, (Str){text, strftime(text, sizeof text, format, &t)});
    // strftime's names would follow the locale of a program that embeds tarn.
    return str_format(arena, "%.3s, %02d %.3s %d %02d:%02d:%02d GMT", weekday_names[t.tm_wday],
                      t.tm_mday, month_names[t.tm_mon], t.tm_year + 1900, t.tm_hour, t.tm_min,
                      t.tm_sec);
}

int64_t text_iso_seconds(Str text) {
    int64_t us;
    return text.len && parse_succeeded(parse_timestamp(text, &us)) ? us / SECOND_US : 0;
}

void pairs_add(Arena *arena, Pairs *pairs, const char *name, Str value) {
    if (value.len) APPEND(arena, pairs, (Pair){str_from(name), value});
}

Str pairs_get(Pairs pairs, const char *name) {
    for (size_t i = pairs.count; i--;) {
        if (str_equal_fold(pairs.items[i].name, str_from(name))) return pairs.items[i].value;
    }
    return STR("");
}

static int compare_names(const void *a, const void *b) {
    return str_compare(((const Pair *)a)->name, ((const Pair *)b)->name);
}

Pairs pairs_sorted(Arena *arena, Pairs pairs) {
    Pair *items = arena_copy(arena, pairs.items, pairs.count * sizeof(Pair));
    qsort(items, pairs.count, sizeof(Pair), compare_names);
    return (Pairs){items, pairs.count, pairs.count};
}

Str pairs_query(Arena *arena, Pairs pairs) {
    Builder query = {.arena = arena};
    pairs = pairs_sorted(arena, pairs);
    EACH (pair, pairs) {
        builder_format(&query, "%s%.*s=", query.len ? "&" : "", STR_ARG(pair->name));
        builder_add(&query, percent_encode(arena, pair->value, "-_.~"));
    }
    return builder_str(&query);
}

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

Str bytes_digest(Arena *arena, const char *algorithm, Str bytes) {
    unsigned char *sum = arena_alloc(arena, EVP_MAX_MD_SIZE);
    size_t size = 0;
    EVP_Q_digest(NULL, algorithm, NULL, bytes.ptr, bytes.len, sum, &size);
    return (Str){(char *)sum, size};
}

Str bytes_hmac(Arena *arena, Str key, Str bytes) {
    unsigned char *sum = arena_alloc(arena, EVP_MAX_MD_SIZE);
    unsigned size = 0;
    HMAC(EVP_sha256(), key.ptr, (int)key.len, (const uint8_t *)bytes.ptr, bytes.len, sum, &size);
    return (Str){(char *)sum, size};
}

Str bytes_hex(Arena *arena, Str bytes) {
    char *text = arena_alloc(arena, 2 * bytes.len + 1);
    for (size_t i = 0; i < bytes.len; i++) snprintf(text + 2 * i, 3, "%02x", (uint8_t)bytes.ptr[i]);
    return (Str){text, 2 * bytes.len};
}

Str bytes_base64(Arena *arena, Str bytes) {
    unsigned char *text = arena_alloc(arena, bytes.len / 3 * 4 + 5);
    int size = EVP_EncodeBlock(text, (const uint8_t *)bytes.ptr, (int)bytes.len);
    return (Str){(char *)text, (size_t)size};
}

bool bytes_from_base64(Arena *arena, Str text, Str *out) {
    unsigned char *bytes = arena_alloc(arena, text.len);
    int size = EVP_DecodeBlock(bytes, (const uint8_t *)text.ptr, (int)text.len);
    int padding = str_ends_with(text, STR("=")) + str_ends_with(text, STR("=="));
    TRY(size > padding);
    *out = (Str){(char *)bytes, (size_t)(size - padding)};
    return true;
}
