// The escapes of URLs and HTML: WebUtility, HttpUtility and Uri's static methods.
#include "convert/format.h"
#include "convert/html.h"
#include "convert/parse.h"
#include "usql/members/member.h"

void add_escaped(Builder *out, Str text, AsciiSet kept) {
    kept |= ASCII_LETTERS_AND_DIGITS;
    char *end = builder_reserve(out, 3 * text.len);
    for (size_t i = 0; i < text.len; i++) {
        bool is_kept = ascii_set_has(kept, text.ptr[i]);
        *end++ = is_kept ? text.ptr[i] : '%';
        if (!is_kept) end = format_hex(end, str_slice(text, i, i + 1));
    }
    out->len = (size_t)(end - out->ptr);
}

// Adds the text from `place` up to the next `mark`, and gives the place of that.
static size_t add_until(Builder *out, Str text, size_t place, char mark) {
    const char *found = memchr(text.ptr + place, mark, text.len - place);
    size_t end = found ? (size_t)(found - text.ptr) : text.len;
    builder_add(out, str_slice(text, place, end));
    return end;
}

int escaped_byte(Str text, size_t place) {
    if (place + 2 >= text.len || text.ptr[place] != '%') return -1;
    int high = hex_digit(text.ptr[place + 1]), low = hex_digit(text.ptr[place + 2]);
    return high < 0 || low < 0 ? -1 : high << 4 | low;
}

void add_unescaped(Builder *out, Str text, const char *kept) {
    Cpu cpu = {0};
    for (size_t i = 0; text.len && (i = add_until(out, text, i, '%')) < text.len;) {
        char bytes[4];
        size_t count = 0;
        for (int byte; count < sizeof bytes && (byte = escaped_byte(text, i + 3 * count)) >= 0;) {
            if (count && !utf8_continues((char)byte)) break;
            bytes[count++] = (char)byte;
        }
        if (count)
            count = bytes[0] && strchr(kept, bytes[0]) ? 0 : utf8_prefix((Str){bytes, count}, cpu);
        builder_add(out, count ? (Str){bytes, count} : str_slice(text, i, i + 1));
        i += count ? 3 * count : 1;
    }
}

static void escape_data(Builder *out, Str text) { add_escaped(out, text, ascii_set("-._~")); }
static void escape_uri(Builder *out, Str text) {
    add_escaped(out, text, ascii_set("-._~" URI_RESERVED));
}
static void unescape_data(Builder *out, Str text) { add_unescaped(out, text, ""); }

static void encode_url(Builder *out, Str text) {
    add_escaped(out, text, ascii_set("-._!*() "));
    for (size_t i = 0; i < out->len; i++) {
        if (out->ptr[i] == ' ') out->ptr[i] = '+';
    }
}

static void encode_url_in_lower_case(Builder *out, Str text) {
    encode_url(out, text);
    for (size_t i = 0; i < out->len; i++) {
        if (out->ptr[i] != '%') continue;
        out->ptr[i + 1] = ascii_map_case(out->ptr[i + 1], CASE_LOWER);
        out->ptr[i + 2] = ascii_map_case(out->ptr[i + 2], CASE_LOWER);
    }
}

static void decode_url(Builder *out, Str text) {
    char *end = builder_reserve(out, text.len);
    for (size_t i = 0; i < text.len; i++) {
        int byte = escaped_byte(text, i);
        *end++ = (char)(byte >= 0 ? byte : text.ptr[i] == '+' ? ' ' : text.ptr[i]);
        if (byte >= 0) i += 2;
    }
    out->len = (size_t)(end - out->ptr);
    if (text_is_ascii(builder_str(out))) return;
    Str bytes = str_copy(out->arena, builder_str(out));
    out->len = 0;
    repair_utf8(bytes, out);
}

static void encode_html(Builder *out, Str text) {
    while (text.len) {
        builder_add(out, take_while_in(&text, ~ascii_set("<>&\"'")));
        if (!text.len) break;
        int32_t point = utf8_take(&text);
        const char *name = point == '<'   ? "lt"
                           : point == '>' ? "gt"
                           : point == '&' ? "amp"
                                          : "quot";
        if (point && point < 0x80 && strchr("<>&\"", point)) {
            builder_format(out, "&%s;", name);
        } else if (point == '\'' || (point >= 0xA0 && point <= 0xFF) || point > UINT16_MAX) {
            char entity[2 + FORMAT_BYTES] = "&#", *end = format_integer(entity + 2, point);
            *end++ = ';';
            builder_add(out, (Str){entity, (size_t)(end - entity)});
        } else {
            builder_point(out, point);
        }
    }
}

// What stands between `&` and `;`, or -1.
static int32_t entity_point(Str name) {
    if (!str_starts_with(name, STR("#"))) return html_entity(name);
    bool is_hex = name.len > 1 && (name.ptr[1] | 0x20) == 'x';
    Int128 n;
    ParseResult result =
        parse_bits(str_slice(name, 1 + is_hex, name.len), is_hex ? 16 : 10, TYPE(UINT32), &n);
    return result == PARSE_OK && n <= 0x10FFFF && !utf16_is_surrogate((int32_t)n) ? (int32_t)n : -1;
}

static void decode_html(Builder *out, Str text) {
    enum { MOST_ENTITY_BYTES = 16 };
    for (size_t i = 0; (i = add_until(out, text, i, '&')) < text.len; i++) {
        const char *start = text.ptr + i + 1;
        const char *end = memchr(start, ';', MIN(text.len - i - 1, MOST_ENTITY_BYTES));
        int32_t point = end ? entity_point((Str){start, (size_t)(end - start)}) : -1;
        if (point < 0) {
            builder_char(out, text.ptr[i]);
        } else {
            builder_point(out, point);
            i = (size_t)(end - text.ptr);
        }
    }
}

#define REWRITING(rewrite)                           \
    static bool rewrite##_rows(Call *call) {         \
        Builder text = {.arena = call->arena};       \
        EACH_ROW (row, call) {                       \
            rewrite(&text, call_text(call, 0, row)); \
            call_take_text(call, row, &text);        \
        }                                            \
        return true;                                 \
    }
REWRITING(escape_data)
REWRITING(escape_uri)
REWRITING(unescape_data)
REWRITING(encode_url)
REWRITING(encode_url_in_lower_case)
REWRITING(decode_url)
REWRITING(encode_html)
REWRITING(decode_html)

#define REWRITE(name, rewrite, ...) \
    STATIC(CS_STRING, name, (CS_STRING), .kernel = rewrite##_rows, __VA_ARGS__)

const Member uri_escape_members[] = {
    REWRITE("EscapeDataString", escape_data, .required = 1),
    REWRITE("EscapeUriString", escape_uri, .required = 1),
    REWRITE("UnescapeDataString", unescape_data, .required = 1),
    {0},
};

const Member web_utility_members[] = {
    REWRITE("UrlEncode", encode_url, .safe = true),
    REWRITE("UrlDecode", decode_url, .safe = true),
    REWRITE("HtmlEncode", encode_html, .safe = true),
    REWRITE("HtmlDecode", decode_html, .safe = true),
    {0},
};

// It comes before WebUtility's table, and so replaces that row.
const Member http_utility_members[] = {
    REWRITE("UrlEncode", encode_url_in_lower_case, .safe = true),
    {0},
};
